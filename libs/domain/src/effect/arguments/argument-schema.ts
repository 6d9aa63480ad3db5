import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { LRUCache } from 'lru-cache';
import {
  clip,
  InvalidInput,
  isJsonObject,
  isLargeInteger,
  LIMITS,
  messageOf,
  type JsonObject,
} from '#contracts';
import { Budget, describeSteps, OutOfSteps } from '../../steps/budget.js';
import { withExactKeywords } from './exact-keywords.js';
import { hasLongDigits, withIntegersAt, withStandIns, type WithStandIns } from './large-integers.js';
import { SchemaMeter } from './metered-keywords.js';

const OPTIONS: Options = {
  useDefaults: true,
  ownProperties: true,
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  meta: false,
  validateSchema: false,
  logger: false,
  // Gives each error the schema that it failed.
  verbose: true,
};

// Draft-07 runs on the 2019 engine, which adds `unevaluatedProperties` to it.
const DIALECTS = new Map([
  ['json-schema.org/draft/2020-12/schema', Ajv2020],
  ['json-schema.org/draft-07/schema', Ajv2019],
]);

function engineFor({ $schema = 'json-schema.org/draft/2020-12/schema' }: JsonObject): typeof Ajv2020 {
  const engine = typeof $schema === 'string' && DIALECTS.get($schema.replace(/^https?:\/\/|#$/g, ''));
  if (!engine)
    throw new InvalidInput(
      `the dialect ${JSON.stringify($schema)} is not supported; use 2020-12 or draft-07`,
    );
  return engine;
}

/** A pattern seldom says what is wanted, so the description of the value, or of its list, goes with the refusal. */
function hintFor({ keyword, parentSchema, instancePath }: ErrorObject, { properties }: JsonObject): string {
  if (keyword !== 'pattern' && keyword !== 'not') return '';
  const [, name = ''] = /^\/([^/]+)(?:\/\d+)*$/.exec(instancePath) ?? [];
  const argument = isJsonObject(properties) ? properties[name] : undefined;
  const description: unknown = parentSchema?.description ?? (isJsonObject(argument) && argument.description);
  return typeof description === 'string' && description ? ` (${clip(description, 300)})` : '';
}

function describe(error: ErrorObject, body: JsonObject): string {
  const { instancePath, message = 'is invalid', params } = error;
  const schema = JSON.stringify(body);
  // The keys of a map are the caller's data, and a reason is public.
  const steps = instancePath.split('/').slice(1);
  const named = steps.map((step) => (/^\d{1,3}$/.test(step) || schema.includes(`"${step}":`) ? step : '*'));
  const path = clip(['arguments', ...named].join('.'), 200);
  const {
    additionalProperty,
    unevaluatedProperty = additionalProperty,
    allowedValues,
  } = params as Record<string, unknown>;
  if (typeof unevaluatedProperty === 'string')
    return `${path}.${clip(unevaluatedProperty, 100)}: is not in the tool's schema`;
  return `${path}: ${message}${allowedValues ? ` ${clip(JSON.stringify(allowedValues), 500)}` : hintFor(error, body)}`;
}

const wantsNumber = ({ keyword, schema, data }: ErrorObject): boolean =>
  keyword === 'type' &&
  /integer|number/.test(String(schema)) &&
  typeof data === 'string' &&
  isLargeInteger(data);

/** Returns the arguments with their defaults filled in. @throws InvalidInput */
export type ArgumentCheck = (submitted: JsonObject) => JsonObject;

const TOO_COSTLY = `arguments: checking them against the tool's schema takes more than ${describeSteps(LIMITS.argumentSteps)}; send less at once`;

const TOO_LARGE = `compiling it takes more than ${describeSteps(LIMITS.schemaSteps)}; leave out what the tool does not need`;

/** @param mostSteps that compiling may take */
function compileAnew(schema: JsonObject, mostSteps = Infinity): ArgumentCheck {
  const Engine = engineFor(schema);
  const { $schema, ...body } = schema;
  if ('$async' in body) throw new InvalidInput('$async is not supported');

  // What is being validated. Validation is synchronous, so there is only ever one.
  let current: WithStandIns | undefined;
  const meter = new SchemaMeter(new Budget(mostSteps));
  const literalOf = (value: number): string => {
    meter.spend(100);
    return String(current?.integers.get(value) ?? value);
  };
  const fillBy = (validate: ValidateFunction, args: JsonObject): JsonObject | undefined => {
    const { copy, restore } = (current = withStandIns(args));
    try {
      return meter.within(new Budget(LIMITS.argumentSteps), () => validate(copy)) ? restore() : undefined;
    } catch (error) {
      throw error instanceof OutOfSteps ? new InvalidInput(TOO_COSTLY) : error;
    } finally {
      current = undefined;
    }
  };

  const compile = (options: Options): ValidateFunction => {
    // Ajv's pass over the code that it generates is a large part of compiling, and V8 optimizes that code anyway.
    const code = { regExp: meter.regExp, optimize: false };
    try {
      // An engine of its own, so that no `$id` leaks from one tool or tenant to another.
      const ajv = withExactKeywords(formats.default(new Engine({ ...options, code })), literalOf);
      return meter.install(ajv).compile({ unevaluatedProperties: false, ...body });
    } catch (error) {
      throw new InvalidInput(error instanceof OutOfSteps ? TOO_LARGE : messageOf(error));
    }
  };
  const isValid = compile(OPTIONS);

  // Many agents can write a large integer only as a string, so such a string is accepted where the schema
  // wants a number.
  let findAll: ValidateFunction | undefined;
  const fillWithDigits = (args: JsonObject): JsonObject | undefined => {
    if (!hasLongDigits(args)) return undefined;
    findAll ??= compile({ ...OPTIONS, allErrors: true });
    fillBy(findAll, args);
    const pointers = (findAll.errors ?? []).filter(wantsNumber).map(({ instancePath }) => instancePath);
    findAll.errors = null;
    return fillBy(isValid, withIntegersAt(args, pointers));
  };

  return (submitted) => {
    const filled = fillBy(isValid, submitted) ?? fillWithDigits(submitted);
    if (filled) return filled;
    const faults = (isValid.errors ?? []).slice(-3).map((error) => describe(error, body));
    // The errors hold the arguments.
    isValid.errors = null;
    throw new InvalidInput(faults.join('; '));
  };
}

// Replays and dry runs make many catalogs of much the same tools. A check depends on nothing but the schema's text, and
// keeps nothing between calls, so the most recent ones are shared.
const recent = new LRUCache<string, ArgumentCheck>({
  max: 200,
  maxSize: 200_000,
  sizeCalculation: (_check, text) => text.length,
});

/** @throws InvalidInput */
export function compileArguments(schema: JsonObject): ArgumentCheck {
  const text = JSON.stringify(schema);
  const check = recent.get(text) ?? compileAnew(schema);
  recent.set(text, check);
  return check;
}

let metaSchemas: Map<unknown, (schema: JsonObject) => string | undefined> | undefined;

/** Checks a schema against its dialect. It is slow to set up, so only a bundle's author pays for it. */
export function checkSchema(schema: JsonObject): void {
  const against = (ajv: Ajv | Ajv2020, id: string) => (candidate: JsonObject) =>
    ajv.validate(id, candidate) ? undefined : ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: 'schema' });
  metaSchemas ??= new Map([
    [Ajv2020, against(new Ajv2020(), 'https://json-schema.org/draft/2020-12/schema')],
    [Ajv2019, against(new Ajv(), 'http://json-schema.org/draft-07/schema')],
  ]);
  const fault = metaSchemas.get(engineFor(schema))?.(schema);
  if (fault !== undefined) throw new InvalidInput(fault);

  // Only a new schema is held to this, so that a stored bundle stays in force.
  const check = compileAnew(schema, LIMITS.schemaSteps);
  try {
    check({});
  } catch (error) {
    if (error instanceof RangeError) throw new InvalidInput('it refers to itself without end');
  }
}
