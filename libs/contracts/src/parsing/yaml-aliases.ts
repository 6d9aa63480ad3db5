import type { Document, Node } from 'yaml';
import type { Fault, Unreadable } from '../base/invalid-input.js';
import { LIMITS } from '../base/limits.js';
import { yamlLibrary } from './yaml-library.js';

export const TOO_DEEP = `nested more than ${LIMITS.nesting} levels deep`;

/** A node as it is with its aliases written out. */
interface Extent {
  values: number;
  characters: number;
  depth: number;
}

/**
 * Puts each alias's node in its place, and returns the faults of keys and aliases. The library's own checks of both
 * take quadratic time, and count an alias's uses and not its size.
 * @throws Unreadable at once, past a limit
 */
export function expandAliases(document: Document, refuse: (fault: Fault) => Unreadable): Fault[] {
  const { isAlias, isMap, isNode, isScalar, isSeq } = yamlLibrary();
  const faults: Fault[] = [];
  /** An anchor has no extent until its node ends. */
  const anchors = new Map<string, { node: Node; extent?: Extent }>();
  const added = { values: 0, characters: 0 };
  const faultAt = ({ range }: Node, message: string): Fault => ({ path: [], message, offset: range?.[0] });

  function expand(node: unknown): { node: unknown; extent: Extent } {
    const extent = { values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0, depth: 0 };
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) {
        faults.push(faultAt(node, 'no anchor has this name; quote a text that begins with *'));
        return { node, extent };
      }
      if (!anchor.extent) throw refuse(faultAt(node, `an alias within its own anchor is ${TOO_DEEP}`));
      if ((added.values += anchor.extent.values) > LIMITS.jsonValues)
        throw refuse(faultAt(node, `aliases add more than ${LIMITS.jsonValues} values`));
      if ((added.characters += anchor.extent.characters) > LIMITS.bundleBytes)
        throw refuse(faultAt(node, `aliases add more than ${LIMITS.bundleBytes} characters`));
      return { node: anchor.node, extent: anchor.extent };
    }
    if (!isNode(node)) return { node, extent };
    const anchor: { node: Node; extent?: Extent } = { node };
    if (node.anchor) anchors.set(node.anchor, anchor);
    const member = (child: unknown, levels = 1): unknown => {
      const expanded = expand(child);
      extent.values += expanded.extent.values;
      extent.characters += expanded.extent.characters;
      extent.depth = Math.max(extent.depth, expanded.extent.depth + levels);
      return expanded.node;
    };
    if (isSeq(node)) node.items = node.items.map((item) => member(item));
    const keys = new Set<unknown>();
    for (const pair of isMap(node) ? node.items : []) {
      const key: unknown = isScalar(pair.key) ? pair.key.source : pair;
      if (keys.has(key) && isNode(pair.key)) faults.push(faultAt(pair.key, 'Map keys must be unique'));
      keys.add(key);
      member(pair.key);
      // What is merged stands at this level.
      pair.value = member(pair.value, key !== '<<' ? 1 : isSeq(pair.value) ? -1 : 0);
    }
    if (extent.depth > LIMITS.nesting) throw refuse(faultAt(node, TOO_DEEP));
    anchor.extent = extent;
    return { node, extent };
  }
  expand(document.contents);
  return faults;
}
