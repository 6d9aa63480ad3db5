import { z } from 'zod';

export const REASON_CODES = [
  'allowed',
  'approval_required',
  'completed',
  'reconciled',
  'invalid_intent',
  'intent_expired',
  'request_id_conflict',
  'unknown_tool',
  'tool_changed',
  'effect_changed',
  'preview_expired',
  'recipients_changed',
  'group_not_freezable',
  'content_missing',
  'resource_changed',
  'invalid_arguments',
  'revoked',
  'grant_expired',
  'grant_not_started',
  'risk_signalled',
  'duties_conflict',
  'principal_inactive',
  'agent_inactive',
  'outside_authority',
  'denied_by_rule',
  'policy_error',
  'limit_exceeded',
  'obligation_unmet',
  'approval_rejected',
  'approval_expired',
  'approval_cancelled',
  'approval_insufficient',
  'credential_unavailable',
  'connection_required',
  'credential_in_content',
  'destination_refused',
  'redirect_refused',
  'downstream_rejected',
  'downstream_unavailable',
  'response_lost',
  'response_unclear',
  'accepted',
  'database_restored',
  'internal_error',
] as const;
export type ReasonCode = (typeof REASON_CODES)[number];

export const Reason = z.object({ code: z.enum(REASON_CODES), message: z.string() });
export type Reason = z.infer<typeof Reason>;

/** As a consumer reads it: a later release may add codes. */
export const OpenReason = z.object({ code: z.string(), message: z.string() });
export type OpenReason = z.infer<typeof OpenReason>;

/** A message may quote someone's text, and half a character in it could not be digested. */
export const reason = (code: ReasonCode, message: string): Reason => ({
  code,
  message: message.toWellFormed(),
});
