import type { Service } from '../deployment/services.js';
import type { Decision, Document, Summary } from '../intents/documents.js';

/** The service that signs each kind of document. The stages and the offline verifier both judge by this. */
export const AUTHORS: Record<(Document | Summary)['kind'], Service> = {
  decision: 'policy',
  'decision-summary': 'policy',
  prompt: 'approvals',
  approval: 'approvals',
  'approval-summary': 'approvals',
  issuance: 'credentials',
  renewal: 'dispatch',
  revalidation: 'dispatch',
  outcome: 'dispatch',
};

/** Policy and approvals may sign a denial too. Only dispatch can know what became of a call that was sent. */
export function maySign(signer: Service, document: Document | Summary): boolean {
  const isDenial = document.kind === 'outcome' && document.status === 'denied';
  return signer === AUTHORS[document.kind] || (isDenial && (signer === 'policy' || signer === 'approvals'));
}

/** Whether a document is about this intent and, if it names an effect, about this intent's effect. */
export const belongsTo = (
  document: Document | Summary,
  { intentId, fingerprint }: Pick<Decision, 'intentId' | 'fingerprint'>,
): boolean =>
  document.intentId === intentId && (!('fingerprint' in document) || document.fingerprint === fingerprint);
