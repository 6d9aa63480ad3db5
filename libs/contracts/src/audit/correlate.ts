import { wellFormed } from '../base/well-formed.js';
import type { Decision, Document } from '../intents/documents.js';
import { AuditLink, type AuditRecord } from './audit.js';
import { pick, RECORD_FIELDS, RECORD_KEYS, type Lasting, type Whole } from './record-fields.js';
import { inOrder } from './timeline.js';

/** A copy of this has every field from the start, which is far quicker to fill and to read. */
const BLANK = Object.fromEntries(RECORD_KEYS.map((key): [string, unknown] => [key, undefined]));

function recordOf(valueOf: (key: keyof AuditRecord) => unknown): AuditRecord {
  const record = { ...BLANK };
  for (const key of RECORD_KEYS) record[key] = valueOf(key);
  return wellFormed(record as AuditRecord);
}

const byKind = (documents: Document[]) => ({
  issuances: documents.filter((each) => each.kind === 'issuance'),
  revalidations: documents.filter((each) => each.kind === 'revalidation'),
  outcomes: documents.filter((each) => each.kind === 'outcome'),
});

/**
 * One intent's record. It depends on which documents there are, and not on the order they came in.
 * @param intent the workload's text
 * @param known the documents, by digest
 */
export function correlate(intent: string, decision: Decision, known: Map<string, Document>): AuditRecord {
  const documents = inOrder(known);
  const signed: Whole = {
    intent,
    decision,
    resources: decision.effect?.resources ?? [],
    approval: documents.find((each) => each.kind === 'approval'),
    documents,
    ...byKind(documents),
    digests: [...known.keys()],
  };
  return recordOf((key) => RECORD_FIELDS[key].from(signed));
}

/** Like `correlate`, where the documents that hold values are withheld. What the rest cannot prove stays as claimed. */
export function correlateLasting(
  claimed: AuditRecord,
  summarized: Omit<Lasting, keyof ReturnType<typeof byKind>>,
  known: Map<string, Document>,
): AuditRecord {
  const signed = { ...summarized, ...byKind(inOrder(known)) };
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it pairs a row with its own value
  return recordOf(<Key extends keyof AuditRecord>(key: Key) => {
    const field = RECORD_FIELDS[key];
    if (field.verified === 'with values') return claimed[key];
    return field.verified === 'always' ? field.from(signed) : field.provable(signed, claimed[key]);
  });
}

/**
 * Adds each grant's terms to the chain. Grants come by another topic, and a record is incomplete while one is
 * missing.
 */
export function withGrants(record: AuditRecord, grantOf: (id: string) => AuditLink | undefined): AuditRecord {
  const grants = record.chain.map(({ id }) => grantOf(id));
  return {
    ...record,
    chain: wellFormed(
      grants.map((grant, index) => (grant ? pick(AuditLink, grant) : AuditLink.parse(record.chain[index]))),
    ),
    complete: record.complete && !grants.includes(undefined),
  };
}
