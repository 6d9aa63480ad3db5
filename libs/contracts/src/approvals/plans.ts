import { z } from 'zod';
import { APPROVAL_STATUSES, Vote } from './approvals.js';
import { Needs } from './assertions.js';
import { Consent, ConsentItem, ConsentLimits, consentScope, Narrowing } from './consents.js';
import { ChainLink, Exposure } from '../intents/effect.js';
import { LIMITS } from '../base/limits.js';
import { PageQuery } from '../base/pages.js';
import { CATEGORIES } from '../authority/permissions.js';
import { Digest, durationUpTo, Uuid } from '../base/primitives.js';
import { IntentData, Unverified, workloadRequest } from '../intents/requests.js';
import { Risk } from '../base/risk.js';

export const PlanData = z.strictObject({
  tools: consentScope.tools.min(1),
  resources: consentScope.resources.min(1),
  /** For the whole task. A plan always says how many calls it is for. */
  limits: ConsentLimits.extend({ calls: z.int().min(1) }),
  ...Narrowing.shape,
  /** It ends with the grant that proposed it, at the latest. */
  expiresIn: durationUpTo(LIMITS.grantLifetime).optional(),
  ...IntentData.pick({ reason: true, evidence: true }).shape,
});
export type PlanData = z.infer<typeof PlanData>;

export const PlanRequest = workloadRequest('writ.plan.v1', PlanData);

const PlannedTool = Consent.shape.tools.element.extend({
  category: z.enum(CATEGORIES),
  description: z.string().optional(),
  consequence: z.string().optional(),
  destination: z.string(),
  /** The highest that a call under the plan can have. */
  risk: Risk,
  movesMoney: z.boolean(),
});

/** All that a yes would cover. The fingerprint is its digest, and the display is made from it alone. */
export const PlanTerms = z.object({
  principal: z.string(),
  actor: z.string(),
  grant: Uuid,
  task: Uuid,
  purpose: z.string(),
  chain: z.array(ChainLink),
  tools: z.array(PlannedTool),
  resources: z.array(z.string()),
  limits: PlanData.shape.limits,
  ...Narrowing.shape,
  salt: Consent.shape.salt,
  validUntil: z.string(),
  unverified: Unverified.optional(),
});
export type PlanTerms = z.infer<typeof PlanTerms>;

/** What the person sees. Every text in it is safe to print. */
export const PlanDisplay = z.object({
  title: z.string(),
  principal: z.string(),
  purpose: z.string(),
  chain: z.array(ChainLink),
  tools: z.array(PlannedTool.omit({ version: true, movesMoney: true }).required({ consequence: true })),
  resources: z.array(z.string()),
  /** In words, with the limits that are missing. */
  limits: z.array(z.string()),
  risk: Risk,
  consequence: z.string(),
  /** What the task has met by now. */
  exposure: Exposure,
  unverified: Unverified.optional(),
});
export type PlanDisplay = z.infer<typeof PlanDisplay>;

/** What the workload learns. */
export const PlanProgress = z.object({
  id: Uuid,
  requestId: z.string(),
  status: z.enum(APPROVAL_STATUSES),
  fingerprint: Digest,
  /** Until when it can be answered. */
  expiresAt: z.string(),
  /** What has become of it since it was approved. */
  consent: ConsentItem.optional(),
  /** What the person who rejected it wrote for the agent. */
  feedback: z.string().optional(),
});
export type PlanProgress = z.infer<typeof PlanProgress>;

export const PlanItem = PlanProgress.extend({
  terms: PlanTerms,
  display: PlanDisplay,
  vote: Vote.optional(),
  /** What the reader's yes needs, while it waits for one. */
  needs: Needs.optional(),
  createdAt: z.string(),
});
export type PlanItem = z.infer<typeof PlanItem>;

export const PlanQuery = PageQuery.extend({ status: z.enum(APPROVAL_STATUSES).default('pending') });
export type PlanQuery = z.infer<typeof PlanQuery>;
