import { LIMITS, MINUTE, reason, type Reason } from '#contracts';

/** Bounds how long a captured request can be replayed. */
export function staleness(time: string, now: number): Reason | undefined {
  const age = now - Date.parse(time);
  if (age > LIMITS.requestAge) {
    return reason(
      'intent_expired',
      `Its time is over ${LIMITS.requestAge / MINUTE} minutes ago. Send it afresh, under a new request id.`,
    );
  }
  if (-age > LIMITS.requestLead) {
    return reason(
      'invalid_intent',
      "Its time is over a minute ahead. Check the sender's clock, and use a new request id.",
    );
  }
  return undefined;
}
