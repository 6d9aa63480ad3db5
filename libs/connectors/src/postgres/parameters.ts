import {
  InvalidInput,
  stringifyExactly,
  type BoundValue,
  type Effect,
  type Json,
  type JsonObject,
  type QueryCall,
  type QueryParameter,
} from '#contracts';
import { argumentOf } from '../shared/templates.js';

/** A parameter that one of the agent's arguments fills. */
type ArgumentParameter = string | { json: string };

export const nameOf = (parameter: ArgumentParameter): string =>
  typeof parameter === 'string' ? parameter : parameter.json;

const plainText = (value: Json): string => (typeof value === 'string' ? value : stringifyExactly(value));

function arrayLiteral(value: Json): string {
  if (Array.isArray(value)) return `{${value.map(arrayLiteral).join(',')}}`;
  return value === null ? 'NULL' : `"${plainText(value).replace(/["\\]/g, '\\$&')}"`;
}

/** @throws InvalidInput */
export function argumentText(parameter: ArgumentParameter, args: JsonObject): string | null {
  const name = nameOf(parameter);
  const value = argumentOf(args, name);
  if (value === undefined) return null;
  if (typeof parameter !== 'string') return stringifyExactly(value);
  if (value === null) return null;
  const text = Array.isArray(value) ? arrayLiteral(value) : plainText(value);
  if (text.includes('\0')) throw new InvalidInput(`arguments.${name}: holds a NUL, which PostgreSQL refuses`);
  return text;
}

const isBound = (parameter: QueryParameter): parameter is { writ: BoundValue } =>
  typeof parameter === 'object' && 'writ' in parameter;

export const argumentParameters = ({ parameters }: QueryCall): ArgumentParameter[] =>
  parameters.flatMap((each) => (isBound(each) ? [] : [each]));

export const boundValuesOf = ({ tenant, principal, actor, task }: Effect): Record<BoundValue, string> => ({
  tenant,
  user: principal,
  agent: actor,
  task,
});

/** $1, $2 and so on, in PostgreSQL's text format. */
export const parametersOf = (
  { parameters }: QueryCall,
  effect: Effect,
  args: JsonObject,
): (string | null)[] =>
  parameters.map((each) => (isBound(each) ? boundValuesOf(effect)[each.writ] : argumentText(each, args)));
