import { hash, randomUUID } from 'node:crypto';
import { digestBytes } from '../digest.js';

// One JWS over the root of a small Merkle tree signs many documents. Each carries its own path to that root, as
// `jws~salt~path`, so it verifies alone. The salt keeps a neighbour's path from confirming a guess at a document.

/** Longer paths would cost more than the signatures that they save. */
export const MOST_IN_BATCH = 32;

const PROOF = /^([^~]+)~([\w-]{36})~((?:[lr][\w-]{43}){1,8})$/;
const STEP = 44;

// RFC 9162's hashes, in base64url. Every service climbs several paths for each call, and a new buffer costs more than a hash.
const pair = Buffer.alloc(65, 1);

const leafOf = (salt: string, digest: string): string => hash('sha256', `\0${salt} ${digest}`, 'base64url');

function nodeOf(left: string, right: string): string {
  pair.write(left, 1, 'base64url');
  pair.write(right, 33, 'base64url');
  return hash('sha256', pair, 'base64url');
}

/** What the JWS covers. It cannot be mistaken for a document, an event or a change, which are all JSON. */
const textOf = (root: string): string => `writ.batch.v1 ${root}`;

interface Member {
  salt: string;
  digest: string;
  path: string;
}

/** Returns the root over these members, and extends their paths up to it. */
function climb(members: Member[]): string {
  const [first] = members;
  if (first && members.length === 1) return leafOf(first.salt, first.digest);
  const halves = [members.slice(0, members.length >> 1), members.slice(members.length >> 1)] as const;
  const [left, right] = [climb(halves[0]), climb(halves[1])];
  const steps = [`r${right}`, `l${left}`] as const;
  for (const side of [0, 1] as const) for (const member of halves[side]) member.path += steps[side];
  return nodeOf(left, right);
}

/** The signatures of two or more documents, given by their digests. */
export function signTogether(digests: string[], sign: (text: string) => string): string[] {
  const members = digests.map((digest) => ({ salt: randomUUID(), digest, path: '' }));
  const jws = sign(textOf(climb(members)));
  return members.map(({ salt, path }) => `${jws}~${salt}~${path}`);
}

/** Takes a plain or a batch signature, and gives its JWS with the bytes that the JWS must cover, and a short name for those. */
export function coveredBy(
  payload: string | Buffer,
  signature: string | undefined,
  digest = digestBytes(payload),
): { jws: string | undefined; bytes: string | Buffer; name: string } {
  const [, jws, salt, path] = PROOF.exec(signature ?? '') ?? [];
  if (salt === undefined || path === undefined) return { jws: signature, bytes: payload, name: digest };
  let node = leafOf(salt, digest);
  for (let at = 0; at < path.length; at += STEP) {
    const sibling = path.slice(at + 1, at + STEP);
    node = path[at] === 'l' ? nodeOf(sibling, node) : nodeOf(node, sibling);
  }
  return { jws, bytes: textOf(node), name: node };
}
