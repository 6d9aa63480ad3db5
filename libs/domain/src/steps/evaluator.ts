import {
  type CelError,
  celList,
  celMap,
  celType,
  isCelError,
  isCelList,
  isCelMap,
  parse,
  plan,
  type CelEnv,
  type CelInput,
  type CelResult,
  type CelValue,
} from '@bufbuild/cel';
import { textOf, type Call, type Expression } from '../rules/comparisons.js';
import type { Budget } from './budget.js';
import { choice, ERROR, failure, logic, matcher, PART, type Part, type Run } from './parts.js';
import { spendOnAll, spendOnCall } from './prices.js';
import { SHORTCUTS } from './shortcuts.js';

type Kind = Expression['exprKind'];
type Of<Case> = Extract<Kind, { case: Case }>['value'];

/** The names of `locals`. */
type Scope = readonly string[];

const TEMPLATE = parse('x').expr;
const expressionOf = (exprKind: Kind): Expression => ({ ...TEMPLATE, exprKind });
const operand = (index: number): Expression =>
  expressionOf({ case: 'identExpr', value: { $typeName: 'cel.expr.Expr.Ident', name: `x${index}` } });

/** `a.b.c`, if the expression is no more than that. */
function nameOf(at: Expression | undefined): string | undefined {
  const kind = at?.exprKind;
  if (kind?.case === 'identExpr') return kind.value.name;
  const above = kind?.case === 'selectExpr' && !kind.value.testOnly ? nameOf(kind.value.operand) : undefined;
  return above && kind?.case === 'selectExpr' ? `${above}.${kind.value.field}` : undefined;
}

/** The lists and maps of a protobuf message convert a member anew each time that it is read. */
function copyOf(value: CelValue): CelValue {
  if (isCelList(value)) return celList(Array.from(value, copyOf));
  return isCelMap(value) ? celMap(new Map(Array.from(value, ([key, each]) => [key, copyOf(each)]))) : value;
}

/**
 * Walks CEL's syntax tree and counts steps, which the library's evaluator cannot do. It does loops, logic and the usual
 * operations itself, and hands each other operation to the library with its operands already evaluated. A spec compares
 * the two.
 */
class Compiler {
  constructor(private readonly environment: CelEnv) {}

  compile(at: Expression | undefined, scope: Scope): Part {
    const kind = at?.exprKind;
    switch (kind?.case) {
      case 'constExpr': {
        const value = plan(this.environment, expressionOf(kind))();
        return () => value;
      }
      case 'identExpr':
        return this.#variable(kind.value, scope);
      case 'selectExpr':
        return this.#select(kind.value, scope);
      case 'listExpr':
        return this.#list(kind.value, scope);
      case 'structExpr':
        return this.#struct(kind.value, scope);
      case 'comprehensionExpr':
        return this.#loop(kind.value, scope);
      case 'callExpr':
        return this.#call(kind.value, scope);
      default:
        return (run) => failure('invalid expression', run);
    }
  }

  /** The library's evaluation of an expression that has no loop. It is planned at its first use. */
  #byLibrary(kind: () => Kind): (run: Run, variables: Run['facts']) => CelResult {
    let planned: ((variables: Run['facts']) => CelResult) | undefined;
    return ({ budget }, variables) => {
      const value = (planned ??= plan(this.environment, expressionOf(kind())))(variables);
      budget.spend(isCelError(value) ? ERROR : 50);
      return value;
    };
  }

  /** The same, for an expression whose operands are the variables `x0`, `x1` and so on. */
  #applied(kind: () => Kind): (run: Run, operands: CelResult[]) => CelResult {
    const evaluate = this.#byLibrary(kind);
    return (run, operands) =>
      evaluate(run, Object.fromEntries(operands.map((value, index) => [`x${index}`, value as CelInput])));
  }

  #variable(value: Of<'identExpr'>, scope: Scope): Part {
    const { name } = value;
    const slot = scope.lastIndexOf(name);
    if (slot >= 0) return ({ locals }) => locals[slot] ?? null;
    const otherwise = this.#byLibrary(() => ({ case: 'identExpr', value }));
    return (run) => {
      const fact = run.facts[name];
      if (typeof fact === 'string' || isCelMap(fact) || isCelList(fact)) return fact;
      run.budget.spend(200);
      return otherwise(run, run.facts);
    };
  }

  #select(value: Of<'selectExpr'>, scope: Scope): Part {
    const { field, testOnly } = value;
    const holder = this.compile(value.operand, scope);
    const otherwise = this.#applied(() => ({ case: 'selectExpr', value: { ...value, operand: operand(0) } }));
    const select: Part = (run) => {
      run.budget.spend(PART);
      const within = holder(run);
      if (isCelError(within)) return within;
      const found = isCelMap(within) ? (testOnly ? within.has(field) : within.get(field)) : undefined;
      return found === undefined ? otherwise(run, [within]) : found;
    };
    const steps = nameOf(value.operand)?.split('.') ?? [];
    const [root] = steps;
    if (root === undefined || scope.includes(root)) return select;
    // What begins with no fact may be the name of a type, like `google.protobuf.Timestamp`.
    const named = this.#byLibrary(() => ({ case: 'selectExpr', value }));
    return (run) => {
      if (run.facts[root] !== undefined) return select(run);
      run.budget.spend(100 * steps.length ** 2);
      return named(run, {});
    };
  }

  /** The values of these, or the first error among them. */
  #all(parts: (Expression | undefined)[], scope: Scope): (run: Run) => CelValue[] | CelError {
    const compiled = parts.map((part) => this.compile(part, scope));
    return (run) => {
      run.budget.spend(PART + 2 * compiled.length);
      const values: CelValue[] = [];
      for (const part of compiled) {
        const value = part(run);
        if (isCelError(value)) return value;
        values.push(value);
      }
      return values;
    };
  }

  #list(value: Of<'listExpr'>, scope: Scope): Part {
    if (value.elements.every(({ exprKind }) => exprKind.case === 'constExpr')) {
      const list = plan(this.environment, expressionOf({ case: 'listExpr', value }))();
      return () => list;
    }
    const all = this.#all(value.elements, scope);
    return (run) => {
      run.budget.spend(2 * PART);
      const values = all(run);
      return isCelError(values) ? values : celList(values);
    };
  }

  #struct(value: Of<'structExpr'>, scope: Scope): Part {
    const all = this.#all(
      value.entries.flatMap(({ keyKind, value: member }) =>
        keyKind.case === 'mapKey' ? [keyKind.value, member] : [member],
      ),
      scope,
    );
    const build = this.#applied(() => {
      let count = 0;
      const entries = value.entries.map((entry) => ({
        ...entry,
        ...(entry.keyKind.case === 'mapKey' && {
          keyKind: { case: 'mapKey' as const, value: operand(count++) },
        }),
        value: operand(count++),
      }));
      return { case: 'structExpr', value: { ...value, entries } };
    });
    return (run) => {
      const values = all(run);
      if (isCelError(values)) return values;
      run.budget.spend(60 * values.length);
      if (!value.messageName) return build(run, values);
      spendOnAll(celList(values), run.budget, 100);
      const message = build(run, values);
      return isCelError(message) ? message : copyOf(message);
    };
  }

  #loop(loop: Of<'comprehensionExpr'>, scope: Scope): Part {
    const [total, item] = [scope.length, scope.length + 1];
    const inner = [...scope, loop.accuVar, loop.iterVar];
    const [range, first] = [this.compile(loop.iterRange, scope), this.compile(loop.accuInit, scope)];
    const [goesOn, step] = [this.compile(loop.loopCondition, inner), this.compile(loop.loopStep, inner)];
    const result = this.compile(loop.result, inner.slice(0, -1));
    const buildsList = loop.accuInit?.exprKind.case === 'listExpr';
    return (run) => {
      const { budget, locals } = run;
      budget.spend(4 * PART);
      const items = range(run);
      if (isCelError(items)) return items;
      if (!isCelMap(items) && !isCelList(items))
        return failure(`type mismatch: iterable vs ${celType(items).name}`, run);
      locals[total] = buildsList ? celList((run.built[total] = [])) : first(run);
      for (const each of isCelMap(items) ? items.keys() : items) {
        budget.spend(PART);
        locals[item] = each;
        if (goesOn(run) !== true) break;
        locals[total] = step(run);
      }
      return result(run);
    };
  }

  #call(call: Call, scope: Scope): Part {
    const { function: name, args } = call;
    const [first, second, third] = args;
    const compile = (at: Expression | undefined): Part => this.compile(at, scope);
    if (name === '_&&_' || name === '_||_') return logic(args.map(compile), name === '_||_');
    if (name === '_?_:_') return choice(compile(first), compile(second), compile(third));
    if (name === '@not_strictly_false') {
      const holds = compile(first);
      return (run) => holds(run) !== false;
    }
    // Only macros can name `@result`, and they never read an earlier value of it, so its list can grow in place.
    if (name === '_+_' && nameOf(first) === '@result' && second?.exprKind.case === 'listExpr') {
      const [slot, added] = [scope.lastIndexOf('@result'), this.#all(second.exprKind.value.elements, scope)];
      return (run) => {
        const list = run.locals[slot] ?? null;
        const values = isCelError(list) ? list : added(run);
        if (isCelError(values)) return values;
        run.built[slot]?.push(...values);
        return list;
      };
    }
    // In `strings.quote(x)`, the target is a part of the function's name.
    const qualified = `${nameOf(call.target) ?? ''}.${name}`;
    return this.#apply(
      this.environment.funcs.find(qualified) ? { ...call, function: qualified, target: undefined } : call,
      scope,
    );
  }

  #apply(call: Call, scope: Scope): Part {
    const { function: name, target, args } = call;
    const operands = target ? [target, ...args] : args;
    const all = this.#all(operands, scope);
    const form = `${target ? '_.' : ''}${name}/${operands.length}`;
    const shortcut = SHORTCUTS.get(form);
    const matches = form === '_.matches/2' ? matcher(textOf(args[0]) !== undefined) : undefined;
    const otherwise = this.#applied(() => ({
      case: 'callExpr',
      value: {
        ...call,
        target: target && operand(0),
        args: args.map((_, at) => operand(target ? at + 1 : at)),
      },
    }));
    return (run) => {
      const values = all(run);
      if (isCelError(values)) return values;
      const [a = null, b, c] = values;
      if (matches && typeof a === 'string' && typeof b === 'string') return matches(run, a, b);
      const quick = shortcut?.(run.budget, a, b, c);
      if (quick !== undefined) return quick;
      spendOnCall(name, values, run.budget);
      return otherwise(run, values);
    };
  }
}

/** The evaluation throws OutOfSteps, which no `||` or `exists` can pass over as it can an error. */
export function evaluatorOf(
  environment: CelEnv,
  expression: Expression,
): (facts: Run['facts'], budget: Budget) => CelResult {
  const evaluate = new Compiler(environment).compile(expression, []);
  return (facts, budget) => evaluate({ facts, budget, locals: [], built: [] });
}
