import { parse } from '@bufbuild/cel';
import { InvalidInput, orInvalid, type Tool } from '#contracts';
import { celEnvironment, compileCondition } from './conditions.js';
import { declaredArguments } from './declared-arguments.js';
import { FACT_SHAPES, type Shape } from './fact-shapes.js';

type Expression = ReturnType<typeof parse>['expr'];
type Call = Extract<Expression['exprKind'], { case: 'callExpr' }>['value'];
/** The variables that macros such as `exists` have bound. */
type Locals = ReadonlyMap<string, Shape>;

export interface ConditionFinding {
  message: string;
  /** Where it is in the condition. */
  within: number;
  /** The condition can be evaluated for some calls, so the bundle is accepted. */
  isWarning: boolean;
}

export interface Setting {
  /** The tools that the condition applies to. One that cannot be read is undefined. */
  tools: (Tool | undefined)[];
  /** A rule also sees `risk`, which the conditions of a tool's risk levels settle. */
  isRule: boolean;
  /** What the condition can read, if that is not the facts of a call. */
  variables?: ReadonlyMap<string, Shape>;
}

function textOf(expression: Expression | undefined): string | undefined {
  const constant =
    expression?.exprKind.case === 'constExpr' ? expression.exprKind.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? constant.value : undefined;
}

/** `a.b.c`, if the expression is no more than that, or than `a["b"].c`. */
function pathOf(expression: Expression | undefined): string | undefined {
  const join = (operand: Expression | undefined, field: string | undefined): string | undefined => {
    const above = pathOf(operand);
    return above === undefined || field === undefined ? undefined : `${above}.${field}`;
  };
  const kind = expression?.exprKind;
  if (kind?.case === 'identExpr') return kind.value.name;
  if (kind?.case === 'selectExpr') return join(kind.value.operand, kind.value.field);
  return kind?.case === 'callExpr' && kind.value.function === '_[_]'
    ? join(kind.value.args[0], textOf(kind.value.args[1]))
    : undefined;
}

/** Like `string` or `google.protobuf.Timestamp`. */
const isType = (path: string): boolean =>
  orInvalid(() => compileCondition(`type(${path}) == type`)({})) === true;

class Inspection {
  readonly #positions: Record<string, number>;
  /** The paths whose presence the condition tests. */
  readonly #tested = new Set<string>();
  readonly #found: (ConditionFinding & { path: string | undefined; unlessTested: boolean })[] = [];

  constructor(
    private readonly source: string,
    private readonly setting: Setting,
  ) {
    const { expr, sourceInfo } = parse(source);
    this.#positions = sourceInfo?.positions ?? {};
    this.#visit(expr, new Map());
  }

  get findings(): ConditionFinding[] {
    const findings = this.#found.flatMap(({ path, unlessTested, message, within, isWarning }) => {
      const isTested =
        path !== undefined && [...this.#tested].some((each) => `${each}.`.startsWith(`${path}.`));
      return isTested && unlessTested ? [] : [{ message, within, isWarning: isWarning || isTested }];
    });
    return [...new Map(findings.map((finding) => [finding.message, finding])).values()];
  }

  #note(
    at: Expression,
    name: string,
    message: string,
    kind: 'fault' | 'warning' | 'unless tested' = 'fault',
  ): Shape {
    const position = this.#positions[String(at.id)] ?? 0;
    const within = Math.max(position, this.source.indexOf(name, position));
    this.#found.push({
      message,
      within,
      path: pathOf(at),
      isWarning: kind !== 'fault',
      unlessTested: kind === 'unless tested',
    });
    return 'any';
  }

  #visit(at: Expression | undefined, locals: Locals): Shape {
    if (!at) return 'any';
    const kind = at.exprKind;
    switch (kind.case) {
      case 'identExpr':
        return locals.get(kind.value.name) ?? this.#variable(at, kind.value.name);
      case 'selectExpr': {
        const path = pathOf(at);
        if (path?.startsWith('google.') && isType(path)) return 'any';
        if (kind.value.testOnly && path !== undefined) this.#tested.add(path);
        return this.#field(at, kind.value.operand, kind.value.field, locals, kind.value.testOnly);
      }
      case 'callExpr':
        return this.#call(at, kind.value, locals);
      case 'comprehensionExpr': {
        const { iterRange, iterVar, accuVar, loopStep } = kind.value;
        const range = this.#visit(iterRange, locals);
        const item = typeof range === 'object' && 'items' in range ? range.items : 'any';
        this.#visit(loopStep, new Map(locals).set(iterVar, item).set(accuVar, 'any'));
        return 'any';
      }
      case 'listExpr':
        for (const element of kind.value.elements) this.#visit(element, locals);
        return 'any';
      case 'structExpr':
        for (const { keyKind, value } of kind.value.entries) {
          if (keyKind.case === 'mapKey') this.#visit(keyKind.value, locals);
          this.#visit(value, locals);
        }
        return 'any';
      default:
        return 'any';
    }
  }

  #variable(at: Expression, name: string): Shape {
    const known = new Map(this.setting.variables ?? FACT_SHAPES);
    if (this.setting.isRule) known.set('risk', 'value');
    const shape = known.get(name) ?? (isType(name) ? 'any' : undefined);
    return (
      shape ??
      this.#note(at, name, `there is no variable "${name}"; there are ${[...known.keys()].join(', ')}`)
    );
  }

  #field(
    at: Expression,
    operand: Expression | undefined,
    field: string,
    locals: Locals,
    isTest = false,
  ): Shape {
    const shape = this.#visit(operand, locals);
    const owner = pathOf(operand);
    if (owner !== undefined && !locals.has(owner.split('.')[0] ?? '')) this.#mayBeMissing(at, owner, field);
    if (shape === 'any') return shape;

    const fields = typeof shape === 'object' && 'fields' in shape ? shape.fields : undefined;
    const others = fields ? `; it has ${[...fields.keys()].join(', ')}` : '';
    const message = `${owner ?? 'this value'} has no field "${field}"${others}`;
    return fields?.get(field) ?? this.#note(at, field, message, isTest ? 'warning' : 'fault');
  }

  #mayBeMissing(at: Expression, owner: string, field: string): void {
    const noTool = (has: (tool: Tool) => boolean): boolean =>
      this.setting.tools.length > 0 && this.setting.tools.every((tool) => tool && !has(tool));

    if (owner === 'args' && noTool((tool) => declaredArguments(tool)?.has(field) ?? true)) {
      this.#note(at, field, `no tool that this applies to has the argument "${field}"`, 'warning');
    } else if (owner === 'money' && noTool(({ money }) => typeof money === 'object')) {
      this.#note(at, field, 'no tool that this applies to has a known amount of money', 'unless tested');
    } else if (owner === 'task.attributes') {
      const message = `a task without the attribute "${field}" gets policy_error; test for it with has()`;
      this.#note(at, field, message, 'unless tested');
    }
  }

  #call(at: Expression, { function: name, target, args }: Call, locals: Locals): Shape {
    const [first, second] = args;
    const [key, member] = [textOf(second), textOf(first)];
    if (name === '_[_]' && key !== undefined) return this.#field(at, first, key, locals);
    if (name === '@in' && member !== undefined) this.#tested.add(`${pathOf(second) ?? ''}.${member}`);

    const [shape] = args.map((argument) => this.#visit(argument, locals));
    if (name === '_[_]') return typeof shape === 'object' && 'items' in shape ? shape.items : 'any';
    const isOperator = !/^\w+$/.test(name);
    // In `strings.quote(x)`, the target is a part of the function's name.
    if (isOperator || celEnvironment.funcs.find(`${pathOf(target) ?? ''}.${name}`)) return 'any';

    this.#visit(target, locals);
    const forms = [...(celEnvironment.funcs.find(name) ?? [])];
    if (forms.length === 0) return this.#note(at, name, `there is no function "${name}"`);
    if (forms.some((form) => !form.target === !target && form.arguments.length === args.length)) return 'any';
    const usage = forms.map(
      (form) => `${form.target ? '_.' : ''}${name}(${form.arguments.map(() => '_').join(', ')})`,
    );
    return this.#note(at, name, `"${name}" is called as ${[...new Set(usage)].join(' or ')}`);
  }
}

/** What is wrong with a CEL condition, or may be. A fault is a part that no call could evaluate. */
export function conditionFindings(source: string, setting: Setting): ConditionFinding[] {
  const compiled = orInvalid(() => compileCondition(source));
  if (!(compiled instanceof InvalidInput)) return new Inspection(source, setting).findings;

  const [place = '', line = 1, column = 1] = /<input>:(\d+):(\d+): /.exec(compiled.message) ?? [];
  const above = source.split('\n').slice(0, Number(line) - 1);
  const within = above.reduce((sum, each) => sum + each.length + 1, Number(column) - 1);
  return [{ message: compiled.message.replace(place, ''), within, isWarning: false }];
}
