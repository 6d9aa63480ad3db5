import { z } from 'zod';

/** From the lowest to the highest. */
export const RISK_LEVELS = ['low', 'medium', 'high', 'critical'] as const;
export const Risk = z.enum(RISK_LEVELS);
export type Risk = z.infer<typeof Risk>;

/** What the identity provider last said of a user or an agent. */
export const RiskSignal = Risk.exclude(['critical']);
export type RiskSignal = z.infer<typeof RiskSignal>;

/** How an agent's recent intents ended. One that a person rejected counts as denied too. */
export const TrackRecord = z.object({
  succeeded: z.int(),
  failed: z.int(),
  unknown: z.int(),
  denied: z.int(),
  rejected: z.int(),
});
export type TrackRecord = z.infer<typeof TrackRecord>;

export const NO_RECORD: TrackRecord = { succeeded: 0, failed: 0, unknown: 0, denied: 0, rejected: 0 };
