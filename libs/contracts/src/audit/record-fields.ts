import { z } from 'zod';
import type { Consent } from '../approvals/consents.js';
import { orInvalid } from '../base/invalid-input.js';
import { JsonObject } from '../base/primitives.js';
import type { Decision, Document, Summary } from '../intents/documents.js';
import type { Target } from '../intents/targets.js';
import { parseCall } from '../parsing/parse-json.js';
import { AUDIT_SCHEMA, AuditDecision, AuditRecord } from './audit.js';
import { WOULD } from '../statements/observed.js';
import { timelineOf } from './timeline.js';

type Of<Kind> = Extract<Document | Summary, { kind: Kind }>;

/** What the services signed of an intent that is never erased, and that even a redacted export holds. */
export interface Lasting {
  /** What the decision and its summary both say. */
  decision: Omit<Of<'decision-summary'>, 'kind' | 'digest' | 'intent' | 'resources'>;
  resources: string[];
  /** What the approval and its summary both say. */
  approval: Omit<Of<'approval-summary'>, 'kind' | 'digest' | 'intentId'> | undefined;
  issuances: Of<'issuance'>[];
  revalidations: Of<'revalidation'>[];
  outcomes: Of<'outcome'>[];
  /** The digests of all its documents, even of those that are withheld. */
  digests: string[];
}

/** All that was signed of an intent, with the argument values. */
export interface Whole extends Lasting {
  /** The workload's text. */
  intent: string;
  decision: Decision;
  approval: Of<'approval'> | undefined;
  documents: Document[];
}

type Parts<Value> = Required<NonNullable<Value>>;

/**
 * What the sealed record shows of a value, for good and to every auditor: the value itself, what a function leaves of
 * it, or an answer for each of its parts. What is taken out goes to the record's details, which erasure deletes.
 */
type Redaction<Value> =
  'kept' | ((value: Value) => Value) | { [Part in keyof Parts<Value>]: Redaction<NonNullable<Value>[Part]> };

/** `from` derives the field. Audit calls it to write a record, and the offline verifier calls it to check one. */
type Field<Value> =
  // Its source is in every export and is never erased, so redacting it would hide nothing.
  | {
      verified: 'always';
      from: (signed: Lasting) => Value;
      redacted: 'kept' | Record<keyof Parts<Value>, 'kept'>;
    }
  // In a redacted export or an erased record, it is only audit's word.
  | { verified: 'with values'; from: (signed: Whole) => Value; redacted: Redaction<Value> }
  // Without the values, `provable` puts the parts that are still signed over what the record claims.
  | {
      verified: 'in part';
      from: (signed: Whole) => Value;
      provable: (signed: Lasting, claimed: Value) => unknown;
      redacted: Redaction<Value>;
    };

const REDACTED = '[redacted]';
const removed = (): undefined => undefined;
const withoutValues = (targets: Target[] | undefined): Target[] | undefined =>
  targets?.map((target) => (target.value === undefined ? target : { ...target, value: REDACTED }));

/** A limit on money is often made from one call's amount, and a condition quotes arguments. */
export const withoutBounds = <Terms extends Partial<Pick<Consent, 'limits' | 'when' | 'salt'>>>(
  terms: Terms,
): Terms => ({
  ...terms,
  limits: { calls: terms.limits?.calls },
  when: terms.when && REDACTED,
  salt: undefined,
});

/** Only the members that the schema names. Unlike parsing, this passes a code that a later release has added. */
export function pick<Schema extends z.ZodObject>(schema: Schema, value: z.infer<Schema>): z.infer<Schema> {
  const picked: Record<string, unknown> = {};
  for (const key of Object.keys(schema.shape)) if (key in value) picked[key] = value[key];
  return picked as z.infer<Schema>;
}

const Submitted = z.object({ data: z.object({ arguments: JsonObject }) });
const submittedIn = (intent: string): JsonObject | undefined =>
  Submitted.safeParse(orInvalid(() => parseCall(intent))).data?.data.arguments;

const dispatchsDecisions = ({ revalidations }: Lasting): AuditRecord['decisions'] =>
  revalidations.map((each) => pick(AuditDecision, { by: 'dispatch', ...each }));

/** The issuance that the last attempt used or, before any attempt, the latest. */
function credentialOf({ issuances, revalidations }: Lasting): AuditRecord['credential'] {
  const issued = issuances.filter(({ refusal }) => !refusal);
  const used = revalidations.findLast(({ issuanceId }) => issuanceId)?.issuanceId;
  const issuance = issued.find(({ id }) => id === used) ?? issued.at(-1);
  return issuance ? { audience: issuance.audience, issuanceId: issuance.id } : null;
}

function outcomeOf({ outcomes }: Lasting): AuditRecord['outcome'] {
  const last = outcomes.at(-1);
  return last
    ? pick(AuditRecord.shape.outcome.unwrap(), { ...last, externalId: last.externalId ?? null })
    : null;
}

const BEFORE_DISPATCH = ['proposed', 'normalized', 'policy_checked', 'awaiting_approval', 'approved'];

/** Each field of the audit record: where it comes from, how it is redacted and erased, and when it can be verified. */
export const RECORD_FIELDS: { [Key in keyof Required<AuditRecord>]: Field<AuditRecord[Key]> } = {
  schema: { from: () => AUDIT_SCHEMA, redacted: 'kept', verified: 'always' },
  intentId: { from: ({ decision }) => decision.intentId, redacted: 'kept', verified: 'always' },
  requestId: { from: ({ decision }) => decision.requestId, redacted: 'kept', verified: 'always' },
  tenant: { from: ({ decision }) => decision.tenant, redacted: 'kept', verified: 'always' },
  integration: { from: ({ decision }) => decision.integration, redacted: 'kept', verified: 'with values' },
  principal: { from: ({ decision }) => decision.principal, redacted: 'kept', verified: 'always' },
  actor: { from: ({ decision }) => decision.actor, redacted: 'kept', verified: 'always' },
  instance: { from: ({ decision }) => decision.instance ?? null, redacted: 'kept', verified: 'with values' },
  session: { from: ({ decision }) => decision.session ?? null, redacted: 'kept', verified: 'with values' },
  task: { from: ({ decision }) => decision.task, redacted: 'kept', verified: 'always' },
  purpose: { from: ({ decision }) => decision.purpose, redacted: 'kept', verified: 'with values' },
  traceId: {
    from: ({ decision }) => decision.traceparent?.split('-')[1] ?? null,
    redacted: 'kept',
    verified: 'with values',
  },
  trigger: { from: ({ decision }) => decision.trigger ?? null, redacted: 'kept', verified: 'with values' },
  // `withGrants` adds each link's terms.
  chain: { from: ({ decision }) => decision.chain, redacted: 'kept', verified: 'always' },
  tool: { from: ({ decision }) => decision.tool ?? null, redacted: 'kept', verified: 'always' },
  toolVersion: {
    from: ({ decision }) => decision.effect?.toolVersion ?? null,
    redacted: 'kept',
    verified: 'with values',
  },
  category: {
    from: ({ decision }) => decision.effect?.category ?? null,
    redacted: 'kept',
    verified: 'with values',
  },
  dataClass: { from: ({ decision }) => decision.dataClass, redacted: 'kept', verified: 'with values' },
  sandbox: { from: ({ decision }) => decision.effect?.sandbox, redacted: 'kept', verified: 'with values' },
  resources: { from: ({ resources }) => resources, redacted: 'kept', verified: 'always' },
  fingerprint: { from: ({ decision }) => decision.fingerprint ?? null, redacted: 'kept', verified: 'always' },
  salts: {
    from: ({ decision: { salt, fingerprintSalt } }) =>
      salt === undefined ? undefined : { fingerprint: fingerprintSalt, result: salt },
    redacted: removed,
    verified: 'with values',
  },
  arguments: {
    from: ({ decision, intent }) => decision.effect?.arguments ?? submittedIn(intent) ?? null,
    redacted: (values) => values && Object.fromEntries(Object.keys(values).map((name) => [name, REDACTED])),
    verified: 'with values',
  },
  amount: {
    from: ({ decision: { effect } }) =>
      effect?.minorUnits && effect.money !== 'unknown' ? effect.money : undefined,
    redacted: removed,
    verified: 'with values',
  },
  unverified: {
    from: ({ decision }) => decision.unverified ?? null,
    redacted: () => null,
    verified: 'with values',
  },
  // These two describe a copy of the record. `redactRecord` sets the first, and a search sets the second.
  redacted: { from: () => false, redacted: 'kept', verified: 'always' },
  erased: { from: () => undefined, redacted: 'kept', verified: 'always' },
  people: { from: () => undefined, redacted: 'kept', verified: 'always' },
  exposure: {
    from: ({ decision }) => decision.exposure,
    redacted: { untrusted: 'kept', nonpublic: 'kept', sources: 'kept' },
    verified: 'with values',
  },
  targets: { from: ({ decision }) => decision.targets, redacted: withoutValues, verified: 'with values' },
  linksGrounded: {
    from: ({ decision }) => decision.linksGrounded,
    redacted: 'kept',
    verified: 'with values',
  },
  decisions: {
    from: (signed) => [
      pick(AuditDecision, { by: 'policy', ...signed.decision }),
      ...dispatchsDecisions(signed),
    ],
    redacted: 'kept',
    verified: 'in part',
    provable(signed, [first]) {
      const { at, verdict, reason } = signed.decision;
      return [{ ...first, by: 'policy', at, verdict, reason }, ...dispatchsDecisions(signed)];
    },
  },
  // The bundle may change between the rulings, so this is the first of the gravest, and the next has every rule.
  observed: {
    from: ({ decision, revalidations }) =>
      [decision, ...revalidations]
        .flatMap(({ observed }) => observed ?? [])
        .sort((a, b) => WOULD.indexOf(a.verdict) - WOULD.indexOf(b.verdict))[0],
    redacted: 'kept',
    verified: 'with values',
  },
  observedRules: {
    from({ decision, revalidations }) {
      const noted = [decision, ...revalidations].flatMap(({ observedRules = [] }) => observedRules);
      return noted.length > 0
        ? [...new Map(noted.map((each) => [`${each.rule} ${each.would}`, each])).values()]
        : undefined;
    },
    redacted: 'kept',
    verified: 'with values',
  },
  approval: {
    from: ({ approval }) => (approval ? pick(AuditRecord.shape.approval.unwrap(), approval) : null),
    redacted: {
      at: 'kept',
      id: 'kept',
      fingerprint: 'kept',
      status: 'kept',
      approvers: 'kept',
      rejectedBy: 'kept',
      consent: (consent) => consent && withoutBounds(consent),
      expiresAt: 'kept',
      display: {
        title: () => REDACTED,
        tool: 'kept',
        description: 'kept',
        category: 'kept',
        consequence: 'kept',
        principal: 'kept',
        purpose: 'kept',
        chain: 'kept',
        destination: 'kept',
        sandbox: 'kept',
        resources: 'kept',
        amount: removed,
        arguments: (shown) => shown.map(({ name }) => ({ name, value: REDACTED })),
        risk: 'kept',
        recipients: 'kept',
        // Nothing of them stays: a size tells one short answer from another, and the agent chose the name and the type.
        attachments: removed,
        resourceVersion: removed,
        unverified: removed,
        exposure: 'kept',
        targets: withoutValues,
        unresolved: 'kept',
        why: 'kept',
      },
    },
    verified: 'in part',
    provable({ approval }, claimed) {
      if (!approval) return null;
      const { at, status, approvers, rejectedBy } = approval;
      const consent = approval.consent && { ...claimed?.consent, ...approval.consent };
      return { ...claimed, at, status, approvers, rejectedBy, consent };
    },
  },
  feedback: {
    from: ({ approval }) => approval?.feedback,
    redacted: (words) => words && REDACTED,
    verified: 'with values',
  },
  credential: { from: credentialOf, redacted: 'kept', verified: 'always' },
  outcome: {
    from: outcomeOf,
    redacted: {
      at: 'kept',
      sequence: 'kept',
      status: 'kept',
      reason: 'kept',
      externalId: 'kept',
      resultDigest: 'kept',
      reconciliation: 'kept',
    },
    verified: 'always',
  },
  timeline: {
    from: ({ documents }) => timelineOf(documents),
    redacted: 'kept',
    verified: 'in part',
    provable: ({ revalidations, outcomes }, claimed) => [
      ...claimed.filter(({ state }) => BEFORE_DISPATCH.includes(state)),
      ...timelineOf([...revalidations, ...outcomes]),
    ],
  },
  revision: { from: ({ digests }) => digests.length, redacted: 'kept', verified: 'always' },
  complete: {
    from: ({ outcomes, digests }) =>
      outcomes.at(-1)?.follows.every((each) => digests.includes(each)) ?? false,
    redacted: 'kept',
    verified: 'always',
  },
};

export const RECORD_KEYS = Object.keys(RECORD_FIELDS) as (keyof AuditRecord)[];
