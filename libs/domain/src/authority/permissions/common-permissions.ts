import { LIMITS, Problem, type Permissions } from '#contracts';
import { segmentsOf } from './permissions.js';

export const isWildcard = (part: string): boolean => part === '*' || part === '**';

/** The pattern that matches exactly what both patterns match, or undefined if they have no resource in common. */
function meet(a: string[], b: string[]): string | undefined {
  const length = Math.max(a.length, b.length);
  if ((a.length < length && a.at(-1) !== '**') || (b.length < length && b.at(-1) !== '**')) return undefined;
  const parts: string[] = [];
  for (let index = 0; index < length; index++) {
    const [x, y] = [a[index] ?? '**', b[index] ?? '**'];
    if (x === y || y === '**') parts.push(x);
    else if (isWildcard(x)) parts.push(y);
    else if (y === '*') parts.push(x);
    else return undefined;
  }
  return `${parts[0] ?? ''}:${parts.slice(1).join('/')}`;
}

const tooLarge = (): Problem =>
  new Problem(
    'too_large',
    `The permissions in force come to over ${LIMITS.permissionPairs} pairs of a scope and a resource. Narrow the grant.`,
  );

const wildAmong = (patterns: Iterable<string>): Map<string, string[]> =>
  new Map([...patterns].filter((each) => each.includes('*')).map((each) => [each, segmentsOf(each)]));

/**
 * The intersection of two sets of patterns. Two literals overlap only if they are equal, so only wildcards are tried
 * against everything.
 */
function commonPatterns(a: Set<string>, b: Set<string>): Set<string> {
  const common = new Set([...a].filter((pattern) => b.has(pattern)));
  const cross = (these: Set<string>, those: Set<string>): void => {
    const wild = [...wildAmong(these).values()];
    for (const pattern of wild.length > 0 ? those : []) {
      if (these.has(pattern)) continue;
      const parts = segmentsOf(pattern);
      for (const each of wild) {
        const met = meet(each, parts);
        // A pattern that is longer than any resource may be matches nothing.
        if (met !== undefined && met.length <= LIMITS.resourceLength) common.add(met);
        if (met === pattern) break;
      }
      if (common.size > LIMITS.permissionPairs) throw tooLarge();
    }
  };
  cross(a, b);
  cross(b, a);
  return common;
}

function withoutCovered(patterns: Set<string>): string[] {
  const wild = [...wildAmong(patterns)];
  return [...patterns].filter((pattern) => {
    const parts = segmentsOf(pattern);
    return !wild.some(([other, otherParts]) => other !== pattern && meet(otherParts, parts) === pattern);
  });
}

function byScope(permissions: Permissions): Map<string, Set<string>> {
  const patterns = new Map<string, Set<string>>();
  for (const { scopes, resources } of permissions) {
    for (const scope of scopes) {
      const held = patterns.get(scope) ?? new Set();
      for (const resource of resources) held.add(resource);
      patterns.set(scope, held);
    }
  }
  return patterns;
}

/**
 * The permissions that cover an action exactly when every one of the sets does. Scopes with the same resources share
 * an entry.
 * @throws Problem if they are too many to write down
 */
export function commonPermissions(first: Permissions, ...others: Permissions[]): Permissions {
  const layers = others.map(byScope);
  const entries = new Map<string, Permissions[number]>();
  let pairs = 0;
  for (const [scope, own] of [...byScope(first)].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const common = layers.reduce((held, layer) => commonPatterns(held, layer.get(scope) ?? new Set()), own);
    const resources = withoutCovered(common).sort();
    if (resources.length === 0) continue;
    if ((pairs += resources.length) > LIMITS.permissionPairs) throw tooLarge();
    const key = resources.join('\n');
    const entry = entries.get(key) ?? { scopes: [], resources };
    entry.scopes.push(scope);
    entries.set(key, entry);
  }
  return [...entries.values()];
}
