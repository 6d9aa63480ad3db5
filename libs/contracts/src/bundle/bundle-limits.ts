import { z } from 'zod';
import { Limits, Rate } from '../authority/grants.js';
import { LIMITS } from '../base/limits.js';
import { CATEGORIES } from '../authority/permissions.js';
import { durationUpTo, Id, keyword, Name } from '../base/primitives.js';

/** A budget that spans tasks. Each list narrows the calls that it counts; left out, it narrows nothing. */
export const BundleLimit = z
  .strictObject({
    id: Name,
    /** Each user or each agent has a budget of this size, or the whole tenant shares one. */
    each: keyword(['user', 'agent', 'tenant']),
    users: z.array(Id).optional(),
    agents: z.array(Id).optional(),
    categories: z.array(keyword(CATEGORIES)).optional(),
    tools: z.array(Name).optional(),
    /** The sliding window in which calls, spend and rows are counted. */
    per: durationUpTo(LIMITS.grantLifetime),
    ...Limits.omit({ rate: true }).shape,
  })
  .refine(({ calls, spend, rows }) => (calls ?? spend ?? rows) !== undefined, 'needs calls, spend or rows');
export type BundleLimit = z.infer<typeof BundleLimit>;

const promptQuota = (pending: number, calls: number) =>
  z
    .strictObject({ pending: z.int().min(1).default(pending), rate: Rate.default({ calls, per: '10m' }) })
    .prefault({});

/** The prompt quota: how many approval requests may wait at once, and how fast they may come. */
export const PromptQuotas = z
  .strictObject({ perApprover: promptQuota(1000, 3000), perTask: promptQuota(200, 600) })
  .prefault({});
export type PromptQuotas = z.infer<typeof PromptQuotas>;
