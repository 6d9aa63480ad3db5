import { z } from 'zod';
import type { BusRecord } from '#bus';
import {
  AUTHORITY_OWNERS,
  AuthorityChange,
  decodeText,
  describeIssues,
  InvalidInput,
  parseOwnJson,
  type Signed,
} from '#contracts';
import type { Keyring } from '#crypto';
import { holdsPrints } from './print-records.js';

const Envelope = z.object({ kind: z.string(), tenant: z.string(), version: z.number(), body: z.object({}) });

/** One of Writ's services wrote a change that this release cannot read. It might be a revocation. */
class UnreadableChange extends Error {}

/** Markers and tombstones are empty. */
export const holdsChange = (record: BusRecord): boolean =>
  Boolean(record.value?.length) && !holdsPrints(record);

/** For bytes whose signature is checked. @throws InvalidInput, and UnreadableChange */
export function parseChange(value: Buffer): { change: AuthorityChange; payload: string } {
  const payload = decodeText(value);
  const content = parseOwnJson(payload);
  const parsed = AuthorityChange.safeParse(content);
  if (parsed.success) return { change: parsed.data, payload };
  if (!Envelope.safeParse(content).success) throw new InvalidInput('it is not a change of authority');
  throw new UnreadableChange(
    `The authority log holds a change that this release cannot read (${describeIssues(parsed.error)}).`,
  );
}

/** @throws InvalidInput for a forgery, UnreadableChange, and KeyringBehind */
export function readChange(
  { value, signature, at }: Pick<BusRecord, 'value' | 'signature' | 'at'>,
  keyring: Keyring,
): { change: AuthorityChange; signed: Signed } {
  if (!value) throw new InvalidInput('the record has no value');
  const signer = keyring.signerOf(value, signature);
  keyring.requireInTime(value, signature, at);
  const { change, payload } = parseChange(value);
  if (AUTHORITY_OWNERS[change.kind] !== signer)
    throw new InvalidInput(`${signer} may not sign a ${change.kind}`);
  // A later version could lift it, and so give a consent again from its old assertion.
  if (change.kind === 'withdrawal' && change.version > 1) throw new InvalidInput('a withdrawal is final');
  return { change, signed: { payload, signature: signature ?? '' } };
}
