import { hash } from 'node:crypto';

// RFC 9162's tree. Sizes can pass 2^32, so there are no bit operators here.

const sha256 = (...parts: Buffer[]): Buffer => hash('sha256', Buffer.concat(parts), 'buffer');
const nodeHash = (left: Buffer, right: Buffer): Buffer => sha256(Buffer.of(1), left, right);

export const leafHash = (leaf: string | Buffer): Buffer => sha256(Buffer.of(0), Buffer.from(leaf));

/** The leaves from `start` up to `end`. */
export type Span = readonly [start: number, end: number];

/** The `index`th perfect subtree of 2^`level` leaves. Once it is full, its hash never changes. */
export interface Subtree {
  level: number;
  index: number;
}

export interface MerkleNode extends Subtree {
  hash: Buffer;
}

/** The largest level whose subtrees have at most so many leaves. */
const levelWithin = (leaves: number): number => leaves.toString(2).length - 1;

const middleOf = ([start, end]: Span): number => start + 2 ** levelWithin(end - start - 1);

/** The perfect subtrees that a span of a proof consists of, from left to right. */
export function subtreesOf([start, end]: Span): Subtree[] {
  if (start === end) return [];
  const level = levelWithin(end - start);
  return [{ level, index: start / 2 ** level }, ...subtreesOf([start + 2 ** level, end])];
}

/** A span's hash, from the hashes of its subtrees. */
export const joinHashes = (hashes: Buffer[]): Buffer =>
  hashes.length === 0 ? sha256() : hashes.reduceRight((right, left) => nodeHash(left, right));

/** The spans whose hashes prove a leaf, from the leaf up. */
export function inclusionSpans(index: number, span: Span): Span[] {
  const [start, end] = span;
  if (end - start === 1) return [];
  const middle = middleOf(span);
  return index < middle
    ? [...inclusionSpans(index, [start, middle]), [middle, end]]
    : [...inclusionSpans(index, [middle, end]), [start, middle]];
}

/** The spans whose hashes prove that the first `earlier` leaves are unchanged. */
export function consistencySpans(earlier: number, span: Span): Span[] {
  const [start, end] = span;
  if (earlier === 0) return [];
  if (earlier === end) return start === 0 ? [] : [span];
  const middle = middleOf(span);
  return earlier <= middle
    ? [...consistencySpans(earlier, [start, middle]), [middle, end]]
    : [...consistencySpans(earlier, [middle, end]), [start, middle]];
}

export interface TreeHead {
  size: number;
  root: Buffer;
}

export function isIncluded(leaf: Buffer, index: number, path: Buffer[], { size, root }: TreeHead): boolean {
  if (!(index >= 0 && index < size)) return false;
  const spans = inclusionSpans(index, [0, size]);
  const climbed = path.reduce(
    (below, sibling, step) =>
      (spans[step]?.[0] ?? 0) > index ? nodeHash(below, sibling) : nodeHash(sibling, below),
    leaf,
  );
  return path.length === spans.length && climbed.equals(root);
}

export function isConsistent(earlier: TreeHead, later: TreeHead, path: Buffer[]): boolean {
  if (earlier.size > later.size) return false;
  if (earlier.size === 0) return path.length === 0 && earlier.root.equals(joinHashes([]));
  const spans = consistencySpans(earlier.size, [0, later.size]);
  if (path.length !== spans.length) return false;

  // An earlier tree that is itself a subtree is left out of the proof.
  let [before, after] = [earlier.root, earlier.root];
  for (const [step, node] of path.entries()) {
    const [start = 0, end = 0] = spans[step] ?? [];
    if (end === earlier.size) [before, after] = [node, node];
    else if (start >= earlier.size) after = nodeHash(after, node);
    else [before, after] = [nodeHash(node, before), nodeHash(node, after)];
  }
  return before.equals(earlier.root) && after.equals(later.root);
}

/** A tree's right edge, which is all that appending to it takes. */
export class MerkleFrontier {
  /** @param edge the nodes of `subtreesOf([0, size])` */
  constructor(private readonly edge: MerkleNode[] = []) {}

  get size(): number {
    return this.edge.reduce((size, { level }) => size + 2 ** level, 0);
  }

  get root(): Buffer {
    return joinHashes(this.edge.map((node) => node.hash));
  }

  /** Returns the nodes that the leaf completes, itself first. */
  append(leaf: Buffer): MerkleNode[] {
    let node: MerkleNode = { level: 0, index: this.size, hash: leaf };
    const completed = [node];
    for (let left = this.edge.at(-1); left?.level === node.level; left = this.edge.at(-1)) {
      this.edge.pop();
      node = { level: node.level + 1, index: left.index / 2, hash: nodeHash(left.hash, node.hash) };
      completed.push(node);
    }
    this.edge.push(node);
    return completed;
  }
}
