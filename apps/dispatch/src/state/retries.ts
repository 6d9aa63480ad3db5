import type { CallResult } from '#connectors/senders';
import { reason, SECOND, toMilliseconds, toTime } from '#contracts';
import type { CallStep, Doubt, Ending, RecordedCall } from './state.js';

/** The pauses before each round of trying to resolve a doubt. After the last, the outcome is unknown. */
const ROUND_DELAYS = [0.1, 0.5, 2, 4, 8].map((seconds) => seconds * SECOND);
export const ROUNDS = ROUND_DELAYS.length;
export const pauseBefore = (round: number): number => ROUND_DELAYS[round] ?? 0;

/** The pauses after each attempt that is known to have had no effect. After the last, the intent fails. */
const RETRY_DELAYS = [0.2, 1, 2].map((seconds) => seconds * SECOND);

/** The same, for a downstream that is busy and names no time. It needs longer than a connection that failed. */
const BACKOFF_DELAYS = [1, 3, 8].map((seconds) => seconds * SECOND);

/** The same, for an attempt whose sending window had passed before it could leave. */
const STALE_DELAYS = [0.5, 0.5, 1, 2, 4, 8, 8].map((seconds) => seconds * SECOND);

const NEVER_IN_TIME = reason(
  'downstream_unavailable',
  'No connection was ready within 2 s of checking the call, in several tries. Nothing was sent. Try later, under a new request id.',
);

/** How long to wait for a new issuance before asking again. */
export const RENEWAL_WAIT = 30 * SECOND;

/** How long a worker has to make a call and report, before it is taken to have vanished. */
export const leaseOf = ({ tool }: CallStep): number => toMilliseconds(tool.connector.timeout) + 5 * SECOND;

/** Stored before the first request leaves, so it gives the reason that holds if nobody ever reports. */
export const firstDoubt = (since: number): Doubt => ({
  reason: reason('response_lost', 'The worker that sent the request stopped before it heard back.'),
  isReported: false,
  since,
  round: 0,
  lookedUp: false,
});

export const nextRound = (doubt: Doubt): Doubt => ({ ...doubt, round: doubt.round + 1, lookedUp: false });

/** A second is kept for claiming and revalidating. */
const isInTime = ({ notAfter }: RecordedCall, dueAt: number): boolean => dueAt + SECOND < notAfter;

/** When to try again after the only request had no effect, or why the intent fails. */
export function afterNoEffect(
  request: RecordedCall,
  result: Extract<CallResult, { kind: 'stale' | 'unsent' | 'refused' }>,
  now: number,
): { dueAt: number } | Pick<Ending, 'reason' | 'result'> {
  if (result.kind === 'stale') {
    const pause = STALE_DELAYS[request.attempts - 1];
    return pause === undefined ? { reason: NEVER_IN_TIME } : { dueAt: now + pause };
  }
  const delay = RETRY_DELAYS[request.attempts - 1];
  if (result.kind === 'unsent')
    return delay === undefined ? { reason: result.reason } : { dueAt: now + delay };

  const { reason: why, retryAfter } = result;
  if (retryAfter === undefined) return { reason: why, result: result.result };
  const dueAt = now + Math.max(retryAfter || (BACKOFF_DELAYS[request.attempts - 1] ?? 0), delay ?? 0);
  if (delay !== undefined && isInTime(request, dueAt)) return { dueAt };
  const wait = retryAfter || Math.max(...BACKOFF_DELAYS);
  const advice = `Try again after ${toTime(now + wait)}, under a new request id.`;
  return { reason: reason(why.code, `${why.message} ${advice}`), result: result.result };
}

/** The doubt after a call that proved nothing, and when to go on with it. */
export function afterNoProof(
  before: Doubt,
  request: RecordedCall,
  result: CallResult,
  now: number,
): { doubt: Doubt; dueAt: number } {
  const isLookup = request.step.kind === 'look up';
  const doubt = isLookup ? { ...before, lookedUp: true } : informed(before, request, result);
  if (!request.step.tool.definition.idempotency) return { doubt, dueAt: now };

  // The next round waits as long as the downstream asks. If the deadline leaves no time for that, there is none.
  const asked = ('retryAfter' in result && result.retryAfter) || 0;
  if (asked > 0 && !isInTime(request, now + asked))
    return { doubt: { ...doubt, round: ROUNDS, lookedUp: true }, dueAt: now };
  return { doubt, dueAt: now + Math.max(asked, isLookup ? 0 : pauseBefore(doubt.round)) };
}

/** Keeps what would help whoever must resolve the doubt. A resend that got no answer adds nothing. */
function informed(doubt: Doubt, { step, isOnlyRequest }: RecordedCall, result: CallResult): Doubt {
  if (result.kind !== 'doubtful' || (!isOnlyRequest && !result.result)) return doubt;
  const rowsAt = step.tool.definition.result.rows;
  const answer = result.result && { answer: { resultJson: JSON.stringify(result.result), rowsAt } };
  return { ...doubt, reason: result.reason, isReported: true, isTaken: result.isTaken, ...answer };
}
