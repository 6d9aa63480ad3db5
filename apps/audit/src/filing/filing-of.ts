import { correlate, Document, parseOwnJson, type Retention } from '#contracts';
import type { VerifiedDossier } from '#dossier';
import { evidenceIn, type Evidence } from '../documents/packs.js';
import type { Stored } from '../documents/stored.js';
import type { DraftRow } from '../records/record.entity.js';
import { termsOf } from '../records/terms.js';
import { keepFor } from '../retention/keep.js';

/** An intent's record as it now stands, and those of its documents that are not stored yet. */
export interface Filing {
  draft: DraftRow;
  added: Evidence[];
}

/** These kinds are stored as evidence, and are not among the documents that a record is derived from. */
const UNREAD = ['intent', 'decision-summary', 'approval-summary'];

/**
 * What one intent's dossiers add to what is stored of it, if anything. All its documents get the retention of its first.
 * The bus keeps a dossier for days, and one that is delivered again after an erasure must not bring its values back.
 */
export function filingOf(
  dossiers: VerifiedDossier[],
  earlier: { stored: Stored[]; isSealed: boolean },
  retention: Retention,
): Filing | undefined {
  const latest = dossiers.at(-1);
  const keptUntil = earlier.stored.flatMap(({ keepUntil }) => keepUntil?.getTime() ?? []);
  if (!latest || (earlier.isSealed && keptUntil.length === 0)) return undefined;

  const all = new Map<string, Evidence>();
  for (const each of earlier.stored) if (each.kind !== 'details') all.set(each.digest, each);
  const added = dossiers
    .flatMap(evidenceIn)
    .filter((each) => !all.has(each.digest) && all.set(each.digest, each));
  if (added.length === 0) return undefined;

  const known = new Map<string, Document>();
  for (const { entries } of dossiers) for (const { digest, document } of entries) known.set(digest, document);
  for (const { kind, digest, payload } of all.values())
    if (!UNREAD.includes(kind) && !known.has(digest))
      known.set(digest, Document.parse(parseOwnJson(payload)));

  const { intentId: id, intent, decision } = latest;
  const body = correlate(intent.payload, decision, known);
  const decidedAt = new Date(decision.at);
  const draft: DraftRow = {
    id,
    tenant: decision.tenant,
    decidedAt,
    position: decision.authorityPosition,
    terms: termsOf(body),
    body,
    ready: body.complete,
    lastPosition: Math.max(...body.decisions.map(({ authorityPosition }) => authorityPosition)),
    documents: Array.from(all.values(), ({ kind, digest }) => ({ kind, digest })).sort((a, b) =>
      a.digest < b.digest ? -1 : 1,
    ),
    keepUntil: new Date(
      keptUntil.length > 0
        ? Math.min(...keptUntil)
        : decidedAt.getTime() + keepFor(retention, decision.dataClass),
    ),
  };
  return { draft, added };
}
