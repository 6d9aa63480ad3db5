import {
  correlate,
  correlateLasting,
  InvalidInput,
  orInvalid,
  parseJson,
  RECORD_KEYS,
  redactRecord,
  withDetails,
  withGrants,
  withoutBounds,
  type AuditLink,
  type AuditRecord,
  type Document,
  type Lasting,
  type RecordDetails,
  type Summary,
} from '#contracts';
import { demand, digestOf } from './signed.js';

/** What an entry holds that others than audit signed, once those signatures are checked. */
interface Testimony {
  intent: string | undefined;
  /** By digest. */
  documents: Map<string, Document>;
  summaries: Summary[];
  grants: AuditLink[];
  /** Of the services' documents that the leaf lists, even those that are withheld. */
  digests: string[];
  /** Those of the digests that are approvals'. */
  approvals: string[];
}

type Key = keyof AuditRecord;

function requireSame(derived: AuditRecord, claimed: AuditRecord, keys: Key[]): void {
  const other = keys.filter((key) => digestOf([derived[key]]) !== digestOf([claimed[key]]));
  demand(other.length === 0, `it differs in ${other.join(', ')} from what the services signed`);
}

/**
 * What approvals signed first, as in `correlate`. If one of its answers is not attested, the record's own claim
 * stands in.
 */
function approvalOf(
  claimed: AuditRecord,
  { approvals, summaries, documents }: Testimony,
): Lasting['approval'] {
  const attested = approvals
    .toSorted()
    .map((digest) => summaries.find((summary) => summary.digest === digest) ?? documents.get(digest))
    .filter((each) => each?.kind === 'approval-summary' || each?.kind === 'approval');
  if (attested.length === approvals.length)
    return attested.toSorted((a, b) => a.at.localeCompare(b.at, 'en'))[0];
  demand(claimed.approval !== null, 'it leaves out its approval');
  return claimed.approval;
}

/** Without the decision and its summary, the record's own claim stands in, and `checkEntry` calls it unproved. */
function decisionOf(claimed: AuditRecord, { summaries, documents }: Testimony) {
  const signed = [...summaries, ...documents.values()];
  const decision = signed.find((each) => each.kind === 'decision-summary' || each.kind === 'decision');
  if (decision?.kind === 'decision') return { decision, resources: decision.effect?.resources ?? [] };
  if (decision) return { decision, resources: decision.resources };
  const {
    tool,
    fingerprint,
    resources,
    decisions: [first],
  } = claimed;
  demand(first !== undefined, 'it leaves out its decision');
  return {
    decision: { ...claimed, ...first, tool: tool ?? undefined, fingerprint: fingerprint ?? undefined },
    resources,
  };
}

/**
 * The fields that can be derived once the decision is there. A document that is erased, or of a kind that only a
 * later release knows, must excuse only the fields that rest on it: audit could list one to escape the rest.
 */
function derivableKeys({ documents, digests, approvals }: Testimony, hasArguments: boolean): Key[] {
  const excused: Key[] = hasArguments ? [] : ['arguments'];
  if (documents.size < digests.length) excused.push('timeline', 'revision', 'complete');
  if (!approvals.every((digest) => documents.has(digest))) excused.push('approval', 'feedback');
  return RECORD_KEYS.filter((key) => !excused.includes(key));
}

/** Format 1 sealed attachments with only their names redacted. A consent without a digest of its bounds was sealed whole. */
const asSealedToday = ({ approval, ...record }: AuditRecord, isFormat1: boolean): AuditRecord => ({
  ...record,
  approval: approval && {
    ...approval,
    consent: approval.consent?.boundsDigest
      ? approval.consent
      : approval.consent && withoutBounds(approval.consent),
    display: isFormat1 ? { ...approval.display, attachments: undefined } : approval.display,
  },
});

/**
 * Audit's own word is not enough: derives the record again, with audit's code, and compares every field.
 * @throws InvalidInput
 */
export function checkFields(
  sealed: AuditRecord,
  details: RecordDetails | undefined,
  testimony: Testimony,
): void {
  const { intent, documents, summaries, grants, digests } = testimony;
  // Format 1 had no summaries.
  const isFormat1 = summaries.length === 0;
  const claimed = asSealedToday(sealed, isFormat1);
  const grantOf = (id: string) => grants.find((grant) => grant.id === id);

  const summarized = { ...decisionOf(claimed, testimony), approval: approvalOf(claimed, testimony), digests };
  const lasting = withGrants(correlateLasting(claimed, summarized, documents), grantOf);
  requireSame(redactRecord(lasting), claimed, RECORD_KEYS);

  const decision = [...documents.values()].find((each) => each.kind === 'decision');
  if (!decision) return;
  // Format 1 read no arguments from an intent that held a large integer.
  const wasUnread =
    isFormat1 && !claimed.arguments && orInvalid(() => parseJson(intent ?? '')) instanceof InvalidInput;
  const whole = withGrants(correlate(wasUnread ? '' : (intent ?? ''), decision, documents), grantOf);
  const keys = derivableKeys(testimony, decision.effect !== undefined || intent !== undefined);
  requireSame(redactRecord(whole), claimed, keys);
  if (details) requireSame(whole, withDetails(sealed, details), keys);
}
