import type { Permissions, Tool } from '#contracts';
import { isLowered, partsFor } from '../../effect/arguments/letter-case.js';
import { PatternTree } from './pattern-tree.js';

/** The type, then each segment. */
export function segmentsOf(resource: string): string[] {
  const colon = resource.indexOf(':');
  return [resource.slice(0, colon), ...resource.slice(colon + 1).split('/')];
}

function fits(pattern: string[], segments: string[]): boolean {
  const open = pattern.at(-1) === '**';
  if (open ? segments.length < pattern.length : segments.length !== pattern.length) return false;
  return pattern.every((part, index) => part === '*' || part === '**' || part === segments[index]);
}

export const matches = (pattern: string, resource: string): boolean =>
  pattern === resource || (pattern.includes('*') && fits(segmentsOf(pattern), segmentsOf(resource)));

/** For each segment of a tool's resource, whether only lowered arguments can have filled it. */
function loweredSegments(tool: Tool, segments: string[]): boolean[] {
  const shapes = tool.resources
    .map(segmentsOf)
    .filter(([type]) => type === segments[0])
    .map((template) => partsFor(tool, template, segments.length))
    .filter((parts) => parts !== undefined);
  return segments.map(
    (_, index) => shapes.length > 0 && shapes.every((parts) => isLowered(tool, parts[index] ?? '')),
  );
}

const spelled = (text: string, lowered: boolean[]): string[] =>
  segmentsOf(text).map((segment, index) => (lowered[index] ? segment.toLowerCase() : segment));

/**
 * Tests patterns against a resource of the tool. Where the downstream ignores letter case, `repo:Acme` and
 * `repo:acme` are one thing, so a pattern may spell it either way.
 */
export function coverageOf(resource: string, tool?: Tool): (pattern: string) => boolean {
  if (!tool?.normalize?.case) return (pattern) => matches(pattern, resource);
  const lowered = loweredSegments(tool, segmentsOf(resource));
  const segments = spelled(resource, lowered);
  return (pattern) => fits(spelled(pattern, lowered), segments);
}

/** The first of the tool's resources that none of the patterns covers. */
export function firstOutside(patterns: string[], resources: string[], tool?: Tool): string | undefined {
  // A tree pays for itself only from the third resource.
  if (resources.length < 3) return resources.find((resource) => !patterns.some(coverageOf(resource, tool)));
  const trees = new Map<string, PatternTree>();
  return resources.find((resource) => {
    const lowered = tool?.normalize?.case ? loweredSegments(tool, segmentsOf(resource)) : [];
    const key = lowered.join();
    const tree = trees.get(key) ?? new PatternTree(patterns.map((pattern) => spelled(pattern, lowered)));
    trees.set(key, tree);
    return !tree.matches(spelled(resource, lowered));
  });
}

/** The first resource for which no one entry holds both the scope and the resource. */
export function firstUncovered(
  permissions: Permissions,
  scope: string,
  resources: string[],
  tool?: Tool,
): string | undefined {
  const patterns = permissions.flatMap((entry) => (entry.scopes.includes(scope) ? entry.resources : []));
  return firstOutside(patterns, resources, tool);
}

/**
 * Whether the outer patterns, together, match all that the inner one does.
 * An inner `*` is taken as a segment that no literal equals, so only a wildcard can hold it. An inner `**` is tried
 * at every length up to one past the longest outer pattern, beyond which nothing changes.
 */
function contains(outer: PatternTree, longest: number, inner: string[]): boolean {
  if (inner.at(-1) !== '**') return outer.matches(inner);

  const segments = inner.slice(0, -1);
  do {
    segments.push('*');
    if (!outer.matches(segments)) return false;
  } while (segments.length <= longest);
  return true;
}

/** The first scope and pattern of `inner` that reach beyond `outer`. */
export function firstExcess(
  outer: Permissions,
  inner: Permissions,
): { scope: string; pattern: string } | undefined {
  for (const scope of new Set(inner.flatMap(({ scopes }) => scopes))) {
    const patternsIn = (set: Permissions): Set<string> =>
      new Set(set.flatMap(({ scopes, resources }) => (scopes.includes(scope) ? resources : [])));
    const held = patternsIn(outer);
    const wild = [...held].filter((pattern) => pattern.includes('*')).map(segmentsOf);
    const tree = new PatternTree(wild);
    const longest = wild.reduce((length, pattern) => Math.max(length, pattern.length), 0);
    const pattern = [...patternsIn(inner)].find(
      (wanted) => !held.has(wanted) && !contains(tree, longest, segmentsOf(wanted)),
    );
    if (pattern !== undefined) return { scope, pattern };
  }
  return undefined;
}
