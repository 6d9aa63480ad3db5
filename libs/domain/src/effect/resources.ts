import { argumentOf, asText, hasDotSegment, piecesOf, PLACEHOLDER, placeholdersIn } from '#connectors/checks';
import { InvalidInput, LIMITS, type JsonObject, type Tool } from '#contracts';

const ESCAPES: Record<string, string> = { '%': '%25', '/': '%2F', '*': '%2A' };

/** Makes a text one literal segment, which no pattern can mistake for several or for a wildcard. */
export const toSegment = (text: string): string =>
  text.replace(/[%/*]/g, (character) => ESCAPES[character] ?? '');

function segmentsFor(name: string, args: JsonObject, tool: Tool): string[] {
  const value = argumentOf(args, name);
  return (Array.isArray(value) ? value : [value]).map((each) => {
    const text = asText(name, each, 'names a resource');
    if (!/^\P{Cc}+$/u.test(text)) {
      throw new InvalidInput(
        `arguments.${name}: names a resource, so it cannot be empty or hold a control character`,
      );
    }
    if (hasDotSegment(text)) {
      throw new InvalidInput(
        `arguments.${name}: names a resource, so it cannot hold the segment . or .. in any spelling, unless its tool lists it in normalize.paths`,
      );
    }
    return piecesOf(tool, name, text).map(toSegment).join('/');
  });
}

const tooMany = (): InvalidInput =>
  new InvalidInput(`arguments: name more than ${LIMITS.resourcesPerEffect} resources`);

/** Each placeholder that shares its segment with a later one, and the text between the two. */
const separatorsIn = (template: string): [name: string, separator: string][] =>
  Array.from(template.matchAll(/\{([^{}]+)\}([^{}/]*)(?=\{)/g), ([, name = '', separator = '']) => [
    name,
    separator,
  ]);

/** Whether nothing could show where one of the template's arguments ends and the next begins. */
export const isAmbiguous = (template: string, { normalize }: Tool): boolean =>
  separatorsIn(template).some(([, separator]) => separator === '') ||
  placeholdersIn(template).filter((name) => normalize?.paths.includes(name)).length > 1;

/** In `{a}-{b}`, `x-y` and `z` would name the same resource as `x` and `y-z`, and so use its permissions. */
function assertDelimited(template: string, name: string, filling: string): void {
  if (template.indexOf('{') === template.lastIndexOf('{')) return;
  const last = filling.slice(filling.lastIndexOf('/') + 1);
  for (const [before, separator] of separatorsIn(template)) {
    if (before === name && (last + separator).indexOf(separator) < last.length)
      throw new InvalidInput(`arguments.${name}: cannot hold "${separator}", which ends it in ${template}`);
  }
}

function fill(template: string, args: JsonObject, tool: Tool): string[] {
  let choices = [new Map<string, string>()];
  for (const name of placeholdersIn(template)) {
    const segments = segmentsFor(name, args, tool);
    for (const segment of segments) assertDelimited(template, name, segment);
    if (choices.length * segments.length > LIMITS.resourcesPerEffect) throw tooMany();
    choices = choices.flatMap((choice) => segments.map((segment) => new Map(choice).set(name, segment)));
  }
  return choices.map((choice) => template.replace(PLACEHOLDER, (_, name: string) => choice.get(name) ?? ''));
}

/**
 * Every resource that the call touches. The list is never empty, because any permission would cover an empty one.
 * @throws InvalidInput
 */
export function resourcesOf(tool: Tool, args: JsonObject): string[] {
  const resources = [...new Set(tool.resources.flatMap((template) => fill(template, args, tool)))];
  if (resources.length > LIMITS.resourcesPerEffect) throw tooMany();
  if (resources.some((resource) => resource.length > LIMITS.resourceLength)) {
    throw new InvalidInput(`arguments: name a resource longer than ${LIMITS.resourceLength} characters`);
  }
  return resources.length > 0 ? resources : [`tool:${tool.name}`];
}
