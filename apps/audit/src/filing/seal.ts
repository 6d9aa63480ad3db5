import { detailsOf, redactRecord } from '#contracts';
import { canonicalJson, digestBytes, digestJson, newSalt } from '#crypto';
import type { DocumentRow } from '../documents/document.entity.js';
import { holdsValues, packed, packsOf, type Packed } from '../documents/packs.js';
import { withChain, type GrantAt } from '../history/history.service.js';
import type { LeafContent } from '../log/merkle-log.js';
import { filingOfRecord, type RecordRow } from '../records/record.entity.js';
import type { Filing } from './filing-of.js';

interface Sealed {
  row: Omit<RecordRow, 'leaf'>;
  /** The details, with the other documents that hold values and are not stored yet. */
  packs: DocumentRow[];
  leaf: LeafContent;
  /** The lasting documents that are not stored yet. */
  documents: Packed[];
}

/** A draft as its redacted record, the salted details that redaction took, and the leaf that commits to both. */
export function seal({ draft, added }: Filing, grantAt: GrantAt): Sealed {
  const { id, tenant, decidedAt, position, terms, documents, keepUntil } = draft;
  const record = withChain(draft.body, grantAt);
  const payload = canonicalJson(detailsOf(record, newSalt()));
  const digest = digestBytes(payload);
  const row = {
    id,
    tenant,
    decidedAt,
    position,
    terms,
    sequence: record.outcome?.sequence ?? 0,
    body: redactRecord(record),
    details: digest,
  };
  return {
    row,
    packs: packsOf(draft, [
      ...added.filter(holdsValues),
      { kind: 'details', digest, payload, signature: '' },
    ]),
    documents: added.filter((each) => !holdsValues(each)).map(packed),
    leaf: {
      id,
      content: digestJson(row.body),
      filing: digestJson(filingOfRecord(row)),
      details: digest,
      documents,
      grants: record.chain.flatMap((link) => grantAt(link.id, position)?.digest ?? []),
      keepUntil: keepUntil.toISOString(),
    },
  };
}
