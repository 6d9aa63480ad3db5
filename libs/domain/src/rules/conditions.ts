import { celEnv, isCelError, parse, plan, type CelInput } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { InvalidInput, isJsonObject, LargeInteger, messageOf, type Json } from '#contracts';

export type Facts = Record<string, CelInput>;

/** True or false, or why it is neither. */
export type Condition = (facts: Facts) => boolean | { fault: string };

export const celEnvironment = celEnv({ funcs: strings });

/** Objects become maps: the evaluator would take one with a `$typeName` key for a protobuf message. */
export function toCel(value: Json): CelInput {
  if (value instanceof LargeInteger) return BigInt(value.digits);
  if (Array.isArray(value)) return value.map(toCel);
  return isJsonObject(value)
    ? new Map(Object.entries(value).map(([key, member]) => [key, toCel(member)]))
    : value;
}

/** The evaluator's messages can quote an argument, which no public topic may carry. Only safe parts pass. */
function describeFault(message: string, source: string): string {
  const [, missing] = /^(?:field not found|no such key): (.+)$/.exec(message) ?? [];
  if (missing !== undefined)
    return source.includes(missing) ? `it reads "${missing}", which is missing` : 'it reads a missing key';
  return /^(found no matching overload|unresolved attribute|unbound function)/.test(message)
    ? message
    : 'a value does not suit an operation';
}

/** @throws InvalidInput */
export function compileCondition(source: string): Condition {
  try {
    const evaluate = plan(celEnvironment, parse(source));
    return (facts) => {
      const value = evaluate(facts);
      if (typeof value === 'boolean') return value;
      return {
        fault: isCelError(value) ? describeFault(value.message, source) : 'it gives neither true nor false',
      };
    };
  } catch (error) {
    throw new InvalidInput(`not CEL: ${messageOf(error)}`);
  }
}
