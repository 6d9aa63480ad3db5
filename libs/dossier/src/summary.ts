import { Summary, type Document } from '#contracts';
import { salted } from '#crypto';

/** Only a document that holds argument values has one. Parsing keeps the fields that a summary names, and no others. */
export function summaryOf(document: Document, digest: string): Summary | undefined {
  if (document.kind === 'approval') return Summary.parse({ ...document, kind: 'approval-summary', digest });
  if (document.kind !== 'decision') return undefined;
  return Summary.parse({
    ...document,
    kind: 'decision-summary',
    digest,
    intent: salted(document.salt, document.intentDigest),
    resources: document.effect?.resources ?? [],
  });
}
