import { detailsOf, redactRecord, wellFormed } from '#contracts';
import { canonicalJson, digestBytes, digestJson, newSalt } from '#crypto';
import { withChain, type GrantAt } from '../history/history.service.js';
import type { LeafContent } from '../log/merkle-log.js';
import type { DocumentRow } from './document.entity.js';
import { filingOfRecord, type DraftRow, type RecordRow } from './record.entity.js';

interface Sealed {
  row: Omit<RecordRow, 'leaf'>;
  details: DocumentRow;
  leaf: LeafContent;
}

/** A draft as its redacted record, the salted details that redaction took, and the leaf that commits to both. */
export function seal(draft: DraftRow, grantAt: GrantAt): Sealed {
  const { id, tenant, decidedAt, position, terms, documents, keepUntil } = draft;
  const record = wellFormed(withChain(draft.body, grantAt));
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
    details: { intentId: id, tenant, kind: 'details', digest, payload, signature: '', keepUntil },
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
