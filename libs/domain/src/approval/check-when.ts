import { InvalidInput, isJsonObject, valueAt, pointerTo, type Json, type Tool } from '#contracts';
import { faultsInCondition } from '../rules/check-condition.js';
import { textOf, type Expression } from '../rules/comparisons.js';
import { compileCondition, parseCondition, sharedBudget, toCel, TOO_COSTLY } from '../rules/conditions.js';
import { FACT_SHAPES } from '../rules/fact-shapes.js';

const VARIABLES = new Map(
  [...FACT_SHAPES].filter(([name]) => ['args', 'money', 'recipients'].includes(name)),
);

/** More would take long to try, and a condition that needs them is given the benefit of the doubt. */
const MOST_TRIALS = 2000;

const LOGIC = ['_&&_', '_||_', '!_'];
const COMPARISONS = ['_==_', '_!=_', '_<_', '_<=_', '_>_', '_>=_', '@in'];

type Literal = string | number | boolean;

/** The names along `a.b["c"]`, if the expression is no more than that. */
function stepsOf(at: Expression | undefined): string[] | undefined {
  const kind = at?.exprKind;
  if (kind?.case === 'identExpr') return [kind.value.name];
  const [above, step] =
    kind?.case === 'selectExpr' && !kind.value.testOnly
      ? [kind.value.operand, kind.value.field]
      : kind?.case === 'callExpr' && kind.value.function === '_[_]'
        ? [kind.value.args[0], textOf(kind.value.args[1])]
        : [];
  const steps = step === undefined ? undefined : stepsOf(above);
  return steps && [...steps, step ?? ''];
}

function literalsOf({ exprKind: kind }: Expression): Literal[] | undefined {
  if (kind.case === 'listExpr') {
    const items = kind.value.elements.map(literalsOf);
    return items.every((item) => item?.length === 1) ? items.flatMap((item) => item ?? []) : undefined;
  }
  if (kind.case !== 'constExpr') return undefined;
  const constant = kind.value.constantKind;
  switch (constant.case) {
    case 'stringValue':
    case 'boolValue':
      return [constant.value];
    case 'int64Value':
    case 'uint64Value':
    case 'doubleValue':
      return Math.abs(Number(constant.value)) < 2 ** 50 ? [Number(constant.value)] : undefined;
    default:
      return undefined;
  }
}

/** The literals that each value is compared with. False if the condition does anything but compare values with literals. */
function collect(at: Expression, compared: Map<string, Literal[]>): boolean {
  const note = (operand: Expression | undefined, literals: Literal[] | undefined): boolean => {
    const steps = stepsOf(operand);
    if (!steps || !literals || steps.length < 2) return false;
    const path = JSON.stringify(steps);
    compared.set(path, [...(compared.get(path) ?? []), ...literals]);
    return true;
  };
  if (literalsOf(at) || note(at, [])) return true;
  if (at.exprKind.case !== 'callExpr') return false;
  const { function: name, args } = at.exprKind.value;
  if (LOGIC.includes(name)) return args.every((each) => collect(each, compared));
  const [left, right] = args;
  if (!COMPARISONS.includes(name) || !left || !right) return false;
  if (literalsOf(left) && literalsOf(right)) return true;
  return note(left, literalsOf(right)) || (name !== '@in' && note(right, literalsOf(left)));
}

/** A value from each of the ranges into which these literals divide all values. */
function valuesAround(literals: Literal[]): Json[] {
  const numbers = literals.filter((each) => typeof each === 'number').sort((a, b) => a - b);
  const texts = literals.filter((each) => typeof each === 'string');
  const near = numbers.flatMap((number, index) => [
    ...[number, Math.ceil(number) - 1, Math.floor(number) + 1],
    (number + (numbers[index + 1] ?? number)) / 2,
  ]);
  return [
    ...new Set([true, false, null, 0, ...near, '', '\0', ...texts.flatMap((text) => [text, `${text}\0`])]),
  ];
}

function schemaOf(tool: Tool, [variable, ...steps]: string[]): Json | undefined {
  if (variable === 'money') return { type: steps[0] === 'minor' ? 'integer' : 'string' };
  return valueAt(tool.arguments, pointerTo(steps.flatMap((step) => ['properties', step])));
}

function valuesFor(schema: Json | undefined, literals: Literal[]): Json[] {
  const values = valuesAround(literals);
  if (!isJsonObject(schema)) return values;
  if (Array.isArray(schema.enum)) return schema.enum;
  const types = [schema.type].flat();
  if (!types.every((type) => typeof type === 'string')) return values;
  const fitting = values.filter(
    (value) =>
      types.includes(value === null ? 'null' : typeof value) ||
      (types.includes('integer') && Number.isInteger(value)),
  );
  return types.includes('array') || types.includes('object') ? [...fitting, []] : fitting;
}

/** True only where that is certain: the condition just compares values with literals, and no choice of values meets it. */
function neverHolds(source: string, expression: Expression, tools: Tool[]): boolean {
  const compared = new Map<string, Literal[]>();
  if (!collect(expression, compared)) return false;
  const paths = [...compared].map(([path, literals]) => ({ steps: JSON.parse(path) as string[], literals }));
  let trials: [string[], Json][][] = [[]];
  for (const { steps, literals } of paths) {
    const values = [...new Set(tools.flatMap((tool) => valuesFor(schemaOf(tool, steps), literals)))];
    if (trials.length * values.length > MOST_TRIALS) return false;
    trials = trials.flatMap((trial) => values.map((value): typeof trial => [...trial, [steps, value]]));
  }
  const [holds, budget] = [compileCondition(source), sharedBudget()];
  return trials.every((trial) => {
    const facts = new Map<string, unknown>();
    for (const [steps, value] of trial) {
      let holder = facts;
      for (const step of steps.slice(0, -1)) {
        if (!(holder.get(step) instanceof Map)) holder.set(step, new Map());
        holder = holder.get(step) as typeof facts;
      }
      holder.set(steps.at(-1) ?? '', toCel(value));
    }
    return (
      holds(Object.fromEntries(facts) as Parameters<typeof holds>[0], budget) !== true && budget.left > 0
    );
  });
}

/**
 * Whoever gives a consent cannot change the bundle, so they are not made to declare an argument's letter case. That is
 * safe without a negation: another case then only fails the condition, and a person is asked.
 */
function withCaseKept(tool: Tool): Tool {
  const { properties } = tool.arguments;
  const kept = Object.keys(isJsonObject(properties) ? properties : {}).map((name) => [name, 'keep'] as const);
  const cases = { ...Object.fromEntries(kept), ...tool.normalize?.case };
  return { ...tool, normalize: { paths: [], ...tool.normalize, case: cases } };
}

/** Ways to hold because a comparison fails. `args.express == false` is not one, since it only reads a value. */
const NEGATION =
  /!(?!\w+\.external)|\?|(?<!\w(?:\[\])* *== *)\bfalse\b|\.(?:filter|exists_one|indexOf|lastIndexOf|replace|split)\(/;

function faultOf(source: string, tools: Tool[]): string | undefined {
  const holds = compileCondition(source);
  const { expr } = parseCondition(source);
  const isNegated = NEGATION.test(source.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, ''));
  const faults = faultsInCondition(source, {
    tools: isNegated ? tools : tools.map(withCaseKept),
    isRule: false,
    variables: VARIABLES,
  });
  const fault = faults.find(({ isWarning }) => !isWarning);
  if (fault) return fault.message;

  if (holds({}) === TOO_COSTLY) return `${TOO_COSTLY.fault} for any call; use fewer loops`;
  if (tools.length === 0 || !neverHolds(source, expr, tools)) return undefined;
  const hint = source.includes('money.amount') ? ' money.amount is a text, so compare money.minor.' : '';
  return `it can never be true.${hint} Check its comparisons against each other, and against the arguments' types`;
}

/**
 * Checks the condition of a new consent or plan against its tools.
 * @throws InvalidInput
 */
export function assertCanHold(when: string | undefined, tools: Tool[]): void {
  if (when === undefined) return;
  let fault: string | undefined;
  try {
    fault = faultOf(when, tools);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    fault = error.message;
  }
  if (fault !== undefined) throw new InvalidInput(`when: ${fault}`);
}
