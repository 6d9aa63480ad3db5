import { placeholdersIn } from '#connectors/checks';
import type { Tool } from '#contracts';

/** What the tool says of an argument's letter case, if it says anything. */
export function caseOf({ normalize }: Tool, name: string): 'lower' | 'keep' | undefined {
  const cases = normalize?.case ?? {};
  return Object.hasOwn(cases, name) ? cases[name] : undefined;
}

/** Whether arguments fill this part of a template, and all of them are put in lower case. */
export function isLowered(tool: Tool, part: string): boolean {
  const names = placeholdersIn(part);
  return names.length > 0 && names.every((name) => caseOf(tool, name) === 'lower');
}

/**
 * The part of the template that gives each segment of a resource, if it can give one of that length.
 * @param template its type, and then its segments
 */
export function partsFor(tool: Tool, template: string[], length: number): string[] | undefined {
  const more = length - template.length;
  if (more <= 0) return more === 0 ? template : undefined;
  const paths = tool.normalize?.paths ?? [];
  const at = template.findIndex((part) => placeholdersIn(part).some((name) => paths.includes(name)));
  return at < 0 ? undefined : template.toSpliced(at, 0, ...Array<string>(more).fill(template[at] ?? ''));
}
