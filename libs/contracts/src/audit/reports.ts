import { z } from 'zod';
import { AuditQuery } from './audit.js';
import { Bundle } from '../bundle/bundle.js';
import { Time } from '../base/primitives.js';

export const EXPORT_FORMATS = ['jsonl', 'csv', 'ocsf'] as const;

const Filters = AuditQuery.omit({ limit: true, cursor: true });

export const ExportQuery = Filters.extend({ format: z.enum(EXPORT_FORMATS).default('jsonl') });
export type ExportQuery = z.infer<typeof ExportQuery>;

export const StatisticsQuery = Filters.extend({
  from: Time,
  per: z.enum(['minute', 'hour', 'day']).default('hour'),
});
export type StatisticsQuery = z.infer<typeof StatisticsQuery>;

/** How many intents that were decided in one period, in UTC, ended in one way. */
export const Tally = z.object({ at: z.string(), status: z.string(), reason: z.string(), count: z.int() });
export type Tally = z.infer<typeof Tally>;

export const ReplayRequest = z.strictObject({
  /** Left out, each decision is made under the bundle of its time. */
  bundle: Bundle.optional(),
  from: Time.optional(),
  to: Time.optional(),
});
export type ReplayRequest = z.infer<typeof ReplayRequest>;

const Ruled = z.object({
  verdict: z.string(),
  code: z.string(),
  layer: z.string(),
  name: z.string().optional(),
  differs: z.array(z.string()).optional(),
});

const ReplayTotals = z.object({
  same: z.int(),
  different: z.int(),
  /** Denied for what the authority log does not hold, such as a request id's history or a spent budget. */
  notOfAuthority: z.int(),
  erased: z.int(),
});
export type ReplayTotals = z.infer<typeof ReplayTotals>;

export const ReplayLine = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('difference'),
    intentId: z.string(),
    at: z.string(),
    principal: z.string(),
    actor: z.string(),
    tool: z.string(),
    by: z.enum(['policy', 'dispatch']),
    was: Ruled,
    now: Ruled,
  }),
  /** Sent as the replay goes, and with `done` at its end. */
  ReplayTotals.extend({ type: z.literal('totals'), done: z.boolean() }),
]);
export type ReplayLine = z.infer<typeof ReplayLine>;
