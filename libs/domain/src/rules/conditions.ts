import {
  celEnv,
  celFunc,
  CelScalar,
  celList,
  celMap,
  celUint,
  isCelError,
  parse,
  type CelInput,
} from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { LRUCache } from 'lru-cache';
import { InvalidInput, isJsonObject, LargeInteger, LIMITS, messageOf, type Json } from '#contracts';
import { Budget, describeSteps, OutOfSteps } from '../steps/budget.js';
import { evaluatorOf } from '../steps/evaluator.js';

export type Facts = Record<string, CelInput>;

/** True or false, or why it is neither. */
type Result = boolean | { fault: string };

/** @param shared what this condition and others may take together */
export type Condition = (facts: Facts, shared?: Budget) => Result;

export const sharedBudget = (): Budget => new Budget(LIMITS.decisionSteps);

export const TOO_COSTLY = { fault: `it takes more than ${describeSteps(LIMITS.conditionSteps)}` };

export const TOO_COSTLY_TOGETHER = {
  fault: `it and the conditions before it take more than ${describeSteps(LIMITS.decisionSteps)}`,
};

function integerOf(text: string, least: bigint, past: bigint): bigint {
  const integer = /^[+-]?\d{1,100}$/.test(text) ? BigInt(text) : past;
  if (integer < least || integer >= past) throw new RangeError('The text is no integer in range.');
  return integer;
}

function doubleOf(text: string): number {
  if (!/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text))
    throw new RangeError('The text is no number.');
  return Number(text);
}

const { DOUBLE, INT, STRING, UINT } = CelScalar;

/** The evaluator's own read "" as 0 and "1,000" as NaN, so a bound would seem to hold of a text that is no number. */
const CONVERSIONS = [
  celFunc('int', [STRING], INT, (text) => integerOf(text, -(2n ** 63n), 2n ** 63n)),
  celFunc('uint', [STRING], UINT, (text) => celUint(integerOf(text, 0n, 2n ** 64n))),
  celFunc('double', [STRING], DOUBLE, doubleOf),
];

export const celEnvironment = celEnv({ funcs: [...strings, ...CONVERSIONS] });

/**
 * Objects become maps: the evaluator would take one with a `$typeName` key for a protobuf message. Their keys are
 * sorted, because a loop shows their order, which canonical JSON and the database do not keep.
 */
export function toCel(value: Json): CelInput {
  if (value instanceof LargeInteger) return BigInt(value.digits);
  if (Array.isArray(value)) return celList(value.map(toCel));
  return isJsonObject(value)
    ? celMap(
        new Map(
          Object.entries(value)
            .sort(([a], [b]) => (a < b ? -1 : 1))
            .map(([key, member]) => [key, toCel(member)]),
        ),
      )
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

/** Parsing is most of compiling, and checking a condition needs its tree again. */
const parsed = new LRUCache<string, ReturnType<typeof parse>>({
  maxSize: 20_000,
  sizeCalculation: (_tree, source) => source.length + 1,
  memoMethod: (source) => parse(source),
});

export const parseCondition = (source: string): ReturnType<typeof parse> => parsed.memo(source);

function conditionOf(source: string): Condition {
  const evaluate = evaluatorOf(celEnvironment, parseCondition(source).expr);
  return (facts, shared) => {
    const budget = new Budget(Math.min(LIMITS.conditionSteps, shared?.left ?? Infinity));
    try {
      budget.spend(20);
      const value = evaluate(facts, budget);
      if (typeof value === 'boolean') return value;
      return {
        fault: isCelError(value) ? describeFault(value.message, source) : 'it gives neither true nor false',
      };
    } catch (error) {
      if (!(error instanceof OutOfSteps)) return { fault: describeFault('', source) };
      return budget.steps === LIMITS.conditionSteps ? TOO_COSTLY : TOO_COSTLY_TOGETHER;
    } finally {
      shared?.spend(Math.min(shared.left, budget.steps - budget.left));
    }
  };
}

/** @throws InvalidInput */
export function compileCondition(source: string): Condition {
  try {
    return conditionOf(source);
  } catch (error) {
    throw new InvalidInput(`not CEL: ${messageOf(error)}`);
  }
}
