import { ITEM, presenceOf } from '#connectors/checks';
import { InvalidInput, orInvalid, type Tool } from '#contracts';
import { comparisonFaults } from './check-comparison.js';
import { comparisonsIn, textOf, type Call, type Expression } from './comparisons.js';
import { celEnvironment, compileCondition, parseCondition } from './conditions.js';
import { FACT_SHAPES, type Shape } from './fact-shapes.js';

/** The variables that macros such as `exists` have bound. */
type Locals = ReadonlyMap<string, Shape>;

export interface ConditionFault {
  message: string;
  /** Where it is in the condition. */
  within: number;
  /** The condition can be evaluated for some calls, so the bundle is accepted. */
  isWarning: boolean;
}

export interface Setting {
  /** The tools that the condition applies to. One that cannot be read is undefined. */
  tools: (Tool | undefined)[];
  /** The condition names these tools, as opposed to applying to every tool. */
  areNamed?: boolean;
  /** A rule can also read `risk`. The conditions of a tool's risk levels cannot, because they determine it. */
  isRule: boolean;
  /** What the condition can read, if that is not the facts of a call. */
  variables?: ReadonlyMap<string, Shape>;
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

/** Like `has(money.minor)`, `"minor" in money`, or a conjunction with one of them. */
function testsMoney(expression: Expression | undefined): boolean {
  const kind = expression?.exprKind;
  if (kind?.case === 'selectExpr') return kind.value.testOnly && pathOf(kind.value.operand) === 'money';
  if (kind?.case !== 'callExpr') return false;
  const { function: name, args } = kind.value;
  return name === '@in' ? pathOf(args[1]) === 'money' : name === '_&&_' && args.some(testsMoney);
}

function isFalse(expression: Expression | undefined): boolean {
  const constant =
    expression?.exprKind.case === 'constExpr' ? expression.exprKind.value.constantKind : undefined;
  return constant?.case === 'boolValue' && !constant.value;
}

/** The tools that `tool.name == "a" && …` or `tool.name in ["a", "b"] && …` is for. */
function toolsNamedIn(expression: Expression | undefined): string[] | undefined {
  if (expression?.exprKind.case !== 'callExpr') return undefined;
  const { function: name, args } = expression.exprKind.value;
  if (name === '_&&_') return args.map(toolsNamedIn).find((names) => names !== undefined);
  if (!['_==_', '@in'].includes(name) || !args.some((each) => pathOf(each) === 'tool.name')) return undefined;
  const names = args
    .filter((each) => pathOf(each) !== 'tool.name')
    .flatMap((each) => (each.exprKind.case === 'listExpr' ? each.exprKind.value.elements : each))
    .map(textOf);
  return names.every((each) => each !== undefined) ? names : undefined;
}

/** Whether the step of a loop is that of `filter`, which is `test ? result + [item] : result`. */
function keepsItems(step: Expression | undefined, item: string): boolean {
  const operand = (of: Expression | undefined): Expression | undefined =>
    of?.exprKind.case === 'callExpr' ? of.exprKind.value.args[1] : undefined;
  const added = operand(operand(step))?.exprKind;
  return added?.case === 'listExpr' && pathOf(added.value.elements[0]) === item;
}

function itemOf(shape: Shape = 'any'): Shape {
  if (typeof shape !== 'object' || 'fields' in shape) return 'any';
  if ('items' in shape) return shape.items;
  return shape.argument.length > 0 ? { argument: [...shape.argument, ITEM] } : 'any';
}

/** Like `string` or `google.protobuf.Timestamp`. */
const isType = (path: string): boolean =>
  orInvalid(() => compileCondition(`type(${path}) == type`)({})) === true;

/** The variables that a tool must mark, and the category whose tools are expected to. */
const MARKS = [
  {
    variable: 'recipients',
    what: 'recipients',
    fix: 'recipients: [the arguments that hold addresses]',
    marks: ({ recipients = [] }: Tool) => recipients.length > 0,
    suggests: 'send',
  },
  {
    variable: 'money',
    what: 'a known amount of money',
    fix: 'money: {amount, currency}',
    marks: ({ money }: Tool) => typeof money === 'object',
    suggests: 'funds',
  },
];

class Inspection {
  readonly #positions: Record<string, number>;
  /** The paths whose presence the condition tests. */
  readonly #tested = new Set<string>();
  /** The variables that it reads, each with the first place where it does. */
  readonly #read = new Map<string, Expression>();
  /** It says what holds for a call with no known amount, as in `!has(money.minor) || …`. */
  #handlesNoMoney = false;
  readonly #found: (ConditionFault & { path: string | undefined; unlessTested: boolean })[] = [];

  constructor(
    private readonly source: string,
    private setting: Setting,
  ) {
    const { expr, sourceInfo } = parseCondition(source);
    this.#positions = sourceInfo?.positions ?? {};
    if (setting.isRule) this.#narrowToNamedTools(expr);
    this.#visit(expr, new Map());
    this.#checkMarks();
    const tools = this.setting.tools.filter((tool) => tool !== undefined);
    const comparisons = orInvalid(() => comparisonsIn(expr));
    if (comparisons instanceof InvalidInput) this.#note(expr, '', comparisons.message);
    else
      for (const comparison of comparisons)
        for (const message of comparisonFaults(comparison, tools)) this.#note(comparison.at, '', message);
  }

  get faults(): ConditionFault[] {
    const faults = this.#found.flatMap(({ path, unlessTested, message, within, isWarning }) => {
      const isTested =
        path !== undefined && [...this.#tested].some((each) => `${each}.`.startsWith(`${path}.`));
      return isTested && unlessTested ? [] : [{ message, within, isWarning }];
    });
    return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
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

  /** A rule can name its tools in its condition as well as in `tools`. */
  #narrowToNamedTools(condition: Expression): void {
    const names = toolsNamedIn(condition);
    const { tools } = this.setting;
    if (!names || tools.length === 0 || tools.includes(undefined)) return;
    const byName = new Map(tools.map((tool) => [tool?.name, tool]));
    for (const name of names.filter((each) => !byName.has(each)))
      this.#note(condition, name, `it applies to no tool "${name}"; correct the name, or take it out`);
    this.setting = { ...this.setting, tools: names.map((name) => byName.get(name)), areNamed: true };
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
        return this.#field(at, kind.value.operand, kind.value.field, locals);
      }
      case 'callExpr':
        return this.#call(at, kind.value, locals);
      case 'comprehensionExpr': {
        const { iterRange, iterVar, accuVar, loopStep } = kind.value;
        const range = this.#visit(iterRange, locals);
        const item = itemOf(range);
        this.#visit(loopStep, new Map(locals).set(iterVar, item).set(accuVar, 'any'));
        return keepsItems(loopStep, iterVar) ? { items: item } : 'any';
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
    if (!this.#read.has(name)) this.#read.set(name, at);
    const known = new Map(this.setting.variables ?? FACT_SHAPES);
    if (this.setting.isRule) known.set('risk', 'value');
    const shape = known.get(name) ?? (isType(name) ? 'any' : undefined);
    return (
      shape ??
      this.#note(at, name, `there is no variable "${name}"; there are ${[...known.keys()].join(', ')}`)
    );
  }

  #field(at: Expression, operand: Expression | undefined, field: string, locals: Locals): Shape {
    const shape = this.#visit(operand, locals);
    const owner = pathOf(operand);
    if (owner === 'task.attributes' && !locals.has('task')) {
      const message = `a task without the attribute "${field}" gets policy_error; test for it with has()`;
      this.#note(at, field, message, 'unless tested');
    }
    if (shape === 'any') return shape;
    if (typeof shape === 'object' && 'argument' in shape) return this.#argument(at, shape.argument, field);

    const fields = typeof shape === 'object' && 'fields' in shape ? shape.fields : undefined;
    const others = fields ? `; it has ${[...fields.keys()].join(', ')}` : '';
    const message = `${owner ?? 'this value'} has no field "${field}"${others}`;
    return fields?.get(field) ?? this.#note(at, field, message);
  }

  #argument(at: Expression, above: string[], field: string): Shape {
    const argument = [...above, field];
    const found = this.setting.tools.map((tool) => (tool ? presenceOf(tool, argument) : 'possible'));
    if (found.length === 0 || found.includes('possible')) return { argument };
    const name = argument.join('.').replaceAll(`.${ITEM}`, ITEM);
    const message = `no tool that this applies to has the argument "${name}"; correct the name, or declare it in the tool's arguments`;
    return this.#note(at, field, message, found.includes('unlisted') ? 'warning' : 'fault');
  }

  /** `recipients` and `money` are empty for a tool that does not mark them, whatever its arguments hold. */
  #checkMarks(): void {
    const { tools, areNamed = false } = this.setting;
    for (const { variable, what, fix, marks, suggests } of MARKS) {
      const at = this.#read.get(variable);
      if (!at || (variable === 'money' && this.#handlesNoMoney)) continue;
      const lacking = tools.filter((tool) => tool !== undefined).filter((tool) => !marks(tool));
      if (!areNamed && lacking.length > 0 && lacking.length === tools.length) {
        this.#note(
          at,
          variable,
          `it reads ${variable}, and no tool marks ${what}; give those that it is for ${fix}`,
        );
        continue;
      }
      for (const { name } of lacking.filter((tool) => areNamed || tool.category === suggests)) {
        const message = `it reads ${variable}, and the tool ${name} does not mark ${what}; give the tool ${fix}, or do not apply this to it`;
        this.#note(at, variable, message, areNamed ? 'fault' : 'warning');
      }
    }
  }

  #call(at: Expression, { function: name, target, args }: Call, locals: Locals): Shape {
    const [first, second] = args;
    const [key, member] = [textOf(second), textOf(first)];
    if (name === '_[_]' && key !== undefined) return this.#field(at, first, key, locals);
    if (name === '@in' && member !== undefined) {
      const owner = pathOf(second) ?? '';
      this.#tested.add(`${owner}.${member}`);
      if (['args', 'money'].includes(owner)) return this.#field(at, second, member, locals);
    }
    const hasOtherwise = name === '!_' || (name === '_?_:_' && !isFalse(args[2]));
    if (hasOtherwise && testsMoney(first)) this.#handlesNoMoney = true;

    const [shape] = args.map((argument) => this.#visit(argument, locals));
    if (name === '_[_]') return itemOf(shape);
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

/** What is wrong with a CEL condition, or may be. A fault is a part that no call could evaluate or meet, or that any could slip past. */
export function faultsInCondition(source: string, setting: Setting): ConditionFault[] {
  const compiled = orInvalid(() => compileCondition(source));
  if (!(compiled instanceof InvalidInput)) return new Inspection(source, setting).faults;

  const [place = '', line = 1, column = 1] = /<input>:(\d+):(\d+): /.exec(compiled.message) ?? [];
  const above = source.split('\n').slice(0, Number(line) - 1);
  const within = above.reduce((sum, each) => sum + each.length + 1, Number(column) - 1);
  return [{ message: compiled.message.replace(place, ''), within, isWarning: false }];
}
