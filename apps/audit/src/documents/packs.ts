import { z } from 'zod';
import { orInvalid, parseOwnJson, SENSITIVE_KINDS, type Signed } from '#contracts';
import { digestBytes, salted } from '#crypto';
import type { VerifiedDossier } from '#dossier';
import type { DocumentRow } from './document.entity.js';

// Documents repeat each other, and PostgreSQL compresses each value alone. So those that are stored together are one
// value, a pack.

/** A document, its summary or the workload's intent, exactly as it was signed, or a sealed record's details. */
export interface Evidence extends Signed {
  kind: string;
  digest: string;
}

/** Only the intent's digest is stored, because it is salted. Any other follows from the payload. */
export const Packed = z.object({
  kind: z.string(),
  digest: z.string().optional(),
  payload: z.string(),
  signature: z.string(),
});
export type Packed = z.infer<typeof Packed>;

const Pack = z.array(Packed);

export const holdsValues = ({ kind }: Evidence): boolean => SENSITIVE_KINDS.includes(kind);

export const packed = ({ kind, digest, payload, signature }: Evidence): Packed =>
  kind === 'intent' ? { kind, digest, payload, signature } : { kind, payload, signature };

export const unpacked = (each: Packed): Evidence => ({
  ...each,
  digest: each.digest ?? digestBytes(each.payload),
});

export function evidenceIn({ intent, decision, entries, summaries }: VerifiedDossier): Evidence[] {
  const all = [{ kind: 'intent', digest: salted(decision.salt, decision.intentDigest), ...intent }];
  for (const { document, digest, signed } of [...entries, ...summaries])
    all.push({ kind: document.kind, digest, payload: signed.payload, signature: signed.signature });
  return all;
}

/** A row for the documents that erasure deletes, and a row for the others. None of them may be stored already. */
export function packsOf(
  { id: intentId, tenant, keepUntil }: { id: string; tenant: string; keepUntil: Date },
  documents: Evidence[],
): DocumentRow[] {
  return (['values', 'lasting'] as const).flatMap((kind) => {
    const own = documents.filter((each) => holdsValues(each) === (kind === 'values'));
    if (!own[0]) return [];
    return {
      intentId,
      tenant,
      kind,
      digest: own[0].digest.slice(-16),
      payload: JSON.stringify(own.map(packed)),
      signature: '',
      keepUntil: kind === 'values' ? keepUntil : null,
    };
  });
}

/** A pack that was damaged holds nothing, and the verifier names what is then missing. */
export function unpack({ kind, digest, payload, signature }: Evidence): Evidence[] {
  if (kind !== 'values' && kind !== 'lasting') return [{ kind, digest, payload, signature }];
  return Pack.safeParse(orInvalid(() => parseOwnJson(payload))).data?.map(unpacked) ?? [];
}
