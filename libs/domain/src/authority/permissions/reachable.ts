import { argumentOf, PLACEHOLDER, placeholdersIn } from '#connectors/checks';
import { isJsonObject, LIMITS, type Tool } from '#contracts';
import { isWildcard } from './common-permissions.js';
import { matches, segmentsOf } from './permissions.js';

/** The values that arguments must have, as pairs of a name and a segment. */
type Bindings = [string, string][];

/** Beyond so many ways to fill the templates, the tool is taken to be within reach. */
const MOST_BINDINGS = 1000;
/** A placeholder that is tied to no argument. */
const ANY = '{ }';

/** Whether some text in each placeholder makes the template's segment this literal. A regex could be made to crawl. */
function canSpell(segment: string, literal: string): boolean {
  const [head = '', ...rest] = segment.split(/\{[^{}]+\}/);
  const tail = rest.pop();
  if (tail === undefined) return segment === literal;
  // An argument's `*` is escaped.
  if (!literal.startsWith(head) || (literal.includes('*') && !segment.includes('*'))) return false;
  let end = head.length;
  for (const piece of rest) {
    const at = literal.indexOf(piece, end + 1);
    if (at <= end) return false;
    end = at + piece.length;
  }
  return literal.endsWith(tail) && literal.length - tail.length > end;
}

/** The template's parts, once for each number of segments that its path arguments could fill. */
function shapesOf(template: string, { normalize }: Tool): string[][] {
  let shapes = [template];
  for (const name of placeholdersIn(template).filter((each) => normalize?.paths.includes(each))) {
    const paths = Array.from({ length: LIMITS.resourceSegments }, (_, more) => ANY + `/${ANY}`.repeat(more));
    shapes = shapes
      .flatMap((shape) => paths.map((path) => shape.replaceAll(`{${name}}`, path)))
      .filter((shape) => shape.split('/').length <= LIMITS.resourceSegments);
  }
  return shapes.map(segmentsOf);
}

function bind(shape: string[], pattern: string[], shared: string[]): Bindings | undefined {
  if (pattern.at(-1) === '**' ? shape.length < pattern.length : shape.length !== pattern.length)
    return undefined;
  const bindings: Bindings = [];
  for (const [index, part] of pattern.entries()) {
    const segment = shape[index] ?? '';
    if (isWildcard(part)) continue;
    if (!canSpell(segment, part)) return undefined;
    const name = shared.find((each) => segment === `{${each}}`);
    if (name !== undefined) bindings.push([name, part]);
  }
  return bindings;
}

/** The shape of every resource that a call of the tool can touch. */
export function shapesOfTool(tool: Tool): string[][] {
  const recipients = tool.recipients ? ['recipient:{domain}/{local}'] : [];
  const itself = alwaysFilled(tool).length > 0 ? [] : [`tool:${tool.name}`];
  return [...tool.resources, ...recipients, ...itself].flatMap((template) => shapesOf(template, tool));
}

export const shapeFits = (shape: string[], pattern: string[]): boolean =>
  bind(shape, pattern, []) !== undefined;

const agree = (bindings: Bindings): boolean =>
  bindings.every(([name, value]) => bindings.every((other) => other[0] !== name || other[1] === value));

function canCover(templates: string[], tool: Tool, patterns: string[]): boolean {
  const names = templates.flatMap((template) =>
    Array.from(template.matchAll(PLACEHOLDER), ([, n = '']) => n),
  );
  const shared = names.filter((name, index) => names.indexOf(name) !== index);
  const held = patterns.map(segmentsOf);

  let ways: Bindings[] = [[]];
  for (const template of templates) {
    const options = shapesOf(template, tool).flatMap((shape) =>
      held.map((pattern) => bind(shape, pattern, shared)).filter((each) => each !== undefined),
    );
    if (options.some((bindings) => bindings.length === 0)) continue;
    const next: Bindings[] = [];
    for (const way of ways) {
      if (next.length > MOST_BINDINGS) break;
      for (const option of options) if (agree([...way, ...option])) next.push([...way, ...option]);
    }
    if (next.length === 0) return false;
    ways = next.length > MOST_BINDINGS ? [[]] : next;
  }
  return true;
}

function mayBeEmptyList({ arguments: { properties } }: Tool, name: string): boolean {
  const schema = isJsonObject(properties) ? argumentOf(properties, name) : undefined;
  return isJsonObject(schema) && schema.type === 'array' && !schema.minItems;
}

/** The templates that every call fills. An empty list fills none, and a call with no resource touches the tool itself. */
const alwaysFilled = (tool: Tool): string[] =>
  tool.resources.filter((template) => !placeholdersIn(template).some((name) => mayBeEmptyList(tool, name)));

/** Whether some arguments make the tool touch only resources that these patterns match. */
export function isWithinReach(tool: Tool, patterns: string[]): boolean {
  const { required } = tool.arguments;
  const isAddressed = Array.isArray(required) && tool.recipients?.some((name) => required.includes(name));
  if (isAddressed && !canCover(['recipient:{domain}/{local}'], tool, patterns)) return false;

  const always = alwaysFilled(tool);
  if (always.length > 0) return canCover(always, tool, patterns);
  return (
    tool.resources.some((template) => canCover([template], tool, patterns)) ||
    patterns.some((pattern) => matches(pattern, `tool:${tool.name}`))
  );
}
