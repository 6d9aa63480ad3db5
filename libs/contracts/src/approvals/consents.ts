import { z } from 'zod';
import { Assertion, KeptAssertion, Needs } from './assertions.js';
import { Hours } from '../base/hours.js';
import { Authentication } from '../authority/identities.js';
import { LIMITS } from '../base/limits.js';
import { Money } from '../base/money.js';
import { LiveQuery } from '../base/pages.js';
import { ResourcePattern } from '../authority/permissions.js';
import { Digest, durationUpTo, Id, Name, Text, uniqueBy, Uuid } from '../base/primitives.js';

export const ConsentLimits = z.strictObject({
  calls: z.int().min(0).optional(),
  each: Money.optional(),
  spend: z
    .array(Money)
    .superRefine(uniqueBy(({ currency }) => currency))
    .optional(),
});
export type ConsentLimits = z.infer<typeof ConsentLimits>;

const LONGEST_CONDITION = 1000;

/** What narrows a consent or a plan by a call's arguments. */
export const Narrowing = z.object({
  /** It answers only for a call whose targets and links are all grounded. */
  grounded: z.boolean().optional(),
  /** It answers only for a call of which this CEL condition on `args`, `money` and `recipients` is true. */
  when: z.string().min(1).max(LONGEST_CONDITION).optional(),
});
export type Narrowing = z.infer<typeof Narrowing>;

/** A yes in advance: a standing consent, for one agent, or an approved plan, for one task and its delegates. */
export const Consent = z.object({
  id: Uuid,
  kind: z.enum(['standing', 'plan']),
  principal: Id,
  /** An agent's id for a standing consent, and a task's for a plan. */
  holder: Id,
  /** The grant that proposed a plan. The plan ends with it. */
  grant: Uuid.optional(),
  /** What a plan's giver was shown of that grant. It is signed, and dispatch holds it against the grant. */
  proposer: z
    .object({
      actor: z.string(),
      purpose: z.string(),
      chain: z.array(z.object({ id: z.string(), actor: z.string() })),
    })
    .optional(),
  /** With the version that each had when the person said yes, as `versionUnder` writes it. */
  tools: z.array(z.object({ name: Name, version: Digest })),
  resources: z.array(ResourcePattern),
  limits: ConsentLimits,
  hours: Hours.optional(),
  ...Narrowing.shape,
  /** Random, so that nothing made from the terms confirms a guess at a limit or a condition. */
  salt: z.string().optional(),
  /** Of `limits`, `when` and `salt`. It stands in for them where they are redacted. */
  boundsDigest: Digest.optional(),
  /** The principal, or a service's owner. */
  givenBy: Id,
  authentication: Authentication,
  /** Of the giver, and of a standing consent's agent. Disabling either ends the consent for good. */
  epochs: z.object({ giver: z.int(), agent: z.int().optional() }),
  createdAt: z.string(),
  expiresAt: z.string(),
  assertion: KeptAssertion.optional(),
});
export type Consent = z.infer<typeof Consent>;

/** What the giver's passkey signs. */
export const ConsentTerms = Consent.omit({
  givenBy: true,
  authentication: true,
  createdAt: true,
  assertion: true,
  boundsDigest: true,
});
export type ConsentTerms = z.infer<typeof ConsentTerms>;

export const ConsentDraft = z.object({ terms: ConsentTerms, needs: Needs.optional() });
export type ConsentDraft = z.infer<typeof ConsentDraft>;

/** Why a consent to a call's tool and resources does not answer for it. */
const Miss = z.enum([
  ...(['changed', 'unlimited', 'unsigned', 'hours', 'limits'] as const),
  ...(['url', 'delete', 'no_target', 'target', 'link', 'condition', 'unevaluable'] as const),
]);
export type Miss = z.infer<typeof Miss>;

export const MissedConsent = Consent.pick({ id: true, kind: true, createdAt: true }).extend({ miss: Miss });
export type MissedConsent = z.infer<typeof MissedConsent>;

/** From policy: this intent, which a consent answered, had no effect, so the consent gets its charge back. */
export const Unspent = z.object({ unspent: Uuid });
export type Unspent = z.infer<typeof Unspent>;

/** What a consent or a plan is about. A call must use one of the tools, and touch nothing but these resources. */
export const consentScope = {
  tools: z
    .array(Name)
    .max(200)
    .superRefine(uniqueBy((name) => name)),
  resources: z.array(ResourcePattern).max(LIMITS.resourcesPerEffect),
};

export const ConsentRequest = z.strictObject({
  agent: Id,
  /** A grounded consent may leave them out, for all of today's tools that it could answer for. */
  tools: consentScope.tools.optional(),
  /** A grounded consent may leave them out, for all that its tools touch. */
  resources: consentScope.resources.optional(),
  ...Narrowing.shape,
  expiresIn: durationUpTo(LIMITS.consentLifetime),
  limits: ConsentLimits.default({}),
  hours: Hours.optional(),
  /** A service principal that the caller owns. Left out, the caller. */
  principal: Id.optional(),
  /** With an assertion: these two of the draft's terms that it signed. */
  draft: z.strictObject({ id: Uuid.toLowerCase(), expiresAt: z.iso.datetime({ precision: 3 }) }).optional(),
  assertion: Assertion.optional(),
});
export type ConsentRequest = z.infer<typeof ConsentRequest>;

/** A sum for each currency. Unlike one amount, a sum has no upper bound. */
export const Totals = z.array(z.object({ amount: z.string(), currency: z.string() }));

export const Spent = z.object({ calls: z.int(), spend: Totals });
export type Spent = z.infer<typeof Spent>;

export const ConsentItem = Consent.omit({
  holder: true,
  proposer: true,
  authentication: true,
  epochs: true,
  assertion: true,
  salt: true,
  boundsDigest: true,
}).extend({
  /** A standing consent has an agent, and a plan has a task. */
  agent: Id.optional(),
  task: Uuid.optional(),
  /**
   * It has `ended` once its giver, their login session or passkey, its agent or its grant was stopped. While it is `suspended`
   * it answers for nothing, but may again.
   */
  status: z.enum(['active', 'used_up', 'suspended', 'withdrawn', 'expired', 'ended']),
  /** Why it is not active, for a person. */
  why: z.string().optional(),
  /** Set on a plan that has `ended` only for as long as its grant is suspended. */
  mayResume: z.literal(true).optional(),
  spent: Spent,
  /** The tools that are no longer as they were, and that it therefore no longer answers for. */
  changedTools: z.array(Name),
  /** The `funds` tools for which it lacks a limit, and that it therefore does not answer for. */
  unlimitedTools: z.array(Name),
  /** The tools of high impact that it does not answer for, because its giver has a passkey now and did not sign it. */
  unsignedTools: z.array(Name).optional(),
  /** The id of the revocation that withdrew it. */
  revocation: Uuid.optional(),
});
export type ConsentItem = z.infer<typeof ConsentItem>;

export const ConsentQuery = LiveQuery.extend({ kind: Consent.shape.kind.optional() });
export type ConsentQuery = z.infer<typeof ConsentQuery>;

export const WithdrawalQuery = z.strictObject({ reason: Text.default('The consent was withdrawn.') });
export type WithdrawalQuery = z.infer<typeof WithdrawalQuery>;
