import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import {
  consistencySpans,
  inclusionSpans,
  isConsistent,
  isIncluded,
  joinHashes,
  leafHash,
  MerkleFrontier,
  subtreesOf,
} from '#crypto';
import { SEEDED } from '../../../test/support/fixtures.js';

/** RFC 9162's definition, word for word. */
function naiveRoot(leaves) {
  if (leaves.length === 1) return leaves[0];
  let split = 1;
  while (2 * split < leaves.length) split *= 2;
  const halves = [leaves.slice(0, split), leaves.slice(split)].map(naiveRoot);
  return createHash('sha256')
    .update(Buffer.concat([Buffer.of(1), ...halves]))
    .digest();
}

function treeOf(size) {
  const leaves = Array.from({ length: size }, (_, index) => leafHash(`leaf ${index}`));
  const frontier = new MerkleFrontier();
  const nodes = new Map(
    leaves.flatMap((leaf) => frontier.append(leaf)).map((node) => [`${node.level} ${node.index}`, node.hash]),
  );
  const hashOf = (span) =>
    joinHashes(subtreesOf(span).map(({ level, index }) => nodes.get(`${level} ${index}`)));
  return { leaves, frontier, hashOf };
}

const spoiled = (path) => [
  ...path.map((_, step) => path.with(step, leafHash('other'))),
  [...path, leafHash('more')],
  ...(path.length ? [path.slice(1)] : []),
];

it('proves each leaf and each earlier tree from stored nodes, and nothing else', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 70 }), fc.nat(), (size, pick) => {
      const { leaves, frontier, hashOf } = treeOf(size);
      const index = pick % size;
      expect(frontier.root).toEqual(naiveRoot(leaves));

      const path = inclusionSpans(index, [0, size]).map(hashOf);
      expect(isIncluded(leaves[index], index, path, frontier)).toBe(true);
      expect(isIncluded(leaves[index], index + 1, path, frontier)).toBe(false);
      for (const wrong of spoiled(path))
        expect(isIncluded(leaves[index], index, wrong, frontier)).toBe(false);

      const earlier = { size: index + 1, root: naiveRoot(leaves.slice(0, index + 1)) };
      const proof = consistencySpans(earlier.size, [0, size]).map(hashOf);
      expect(isConsistent(earlier, frontier, proof)).toBe(true);
      expect(isConsistent({ ...earlier, root: leafHash('forked') }, frontier, proof)).toBe(false);
      for (const wrong of spoiled(proof)) expect(isConsistent(earlier, frontier, wrong)).toBe(false);
    }),
    SEEDED,
  );
});

const data = process.env.WRIT_MERKLE_DATA;
(data ? it : it.skip)('accepts the published proofs (needs WRIT_MERKLE_DATA)', () => {
  const vectors = (kind) =>
    readdirSync(join(data, kind)).map((file) => JSON.parse(readFileSync(join(data, kind, file), 'utf8')));
  const bytes = (text) => Buffer.from(text, 'base64');
  const head = (size, root) => ({ size, root: bytes(root) });
  const results = [
    ...vectors('inclusion').map((v) =>
      isIncluded(bytes(v.leafHash), v.leafIdx, (v.proof ?? []).map(bytes), head(v.treeSize, v.root)),
    ),
    ...vectors('consistency').map((v) =>
      isConsistent(head(v.size1, v.root1), head(v.size2, v.root2), (v.proof ?? []).map(bytes)),
    ),
  ];
  expect(results).toEqual(Array(10).fill(true));
});
