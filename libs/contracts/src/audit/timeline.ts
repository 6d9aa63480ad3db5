import type { Document } from '../intents/documents.js';
import type { State } from '../intents/intents.js';
import type { AuditRecord } from './audit.js';

function statesOf(document: Document): State[] {
  switch (document.kind) {
    case 'decision':
      return [
        'proposed',
        ...(document.effect ? (['normalized', 'policy_checked'] as const) : []),
        ...(document.verdict === 'require_approval' && !document.hasConsent
          ? (['awaiting_approval'] as const)
          : []),
      ];
    case 'prompt':
      return ['awaiting_approval'];
    case 'approval':
      return document.status === 'approved' ? ['approved'] : [];
    case 'revalidation':
      return document.attempt === undefined ? [] : ['revalidated', 'dispatching'];
    case 'outcome':
      return [document.status];
    case 'issuance':
    case 'renewal':
      return [];
  }
}

const STAGES: Document['kind'][] = [
  'decision',
  'prompt',
  'approval',
  'issuance',
  'renewal',
  'revalidation',
  'outcome',
];

function numberOf(document: Document): number {
  if (document.kind === 'outcome') return document.sequence;
  if (document.kind === 'revalidation') return document.attempt ?? Number.MAX_SAFE_INTEGER;
  return 'number' in document ? document.number : 0;
}

/**
 * Sorts by stage and number before time, because the services' clocks can disagree. The digest breaks a tie, so the
 * order of arrival makes no difference. The locale is fixed, since a verifier on another machine must agree.
 */
export const inOrder = (byDigest: Map<string, Document>): Document[] =>
  [...byDigest]
    .sort(
      ([digestOfA, a], [digestOfB, b]) =>
        STAGES.indexOf(a.kind) - STAGES.indexOf(b.kind) ||
        numberOf(a) - numberOf(b) ||
        a.at.localeCompare(b.at, 'en') ||
        digestOfA.localeCompare(digestOfB, 'en'),
    )
    .map(([, document]) => document);

export const timelineOf = (documents: Document[]): AuditRecord['timeline'] =>
  documents.flatMap((document) => statesOf(document).map((state) => ({ state, at: document.at })));
