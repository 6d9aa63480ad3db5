import type { CallResult } from '#connectors/senders';
import { reason, SECOND, toTime } from '#contracts';
import { obligedDeadline } from '#domain';
import type { Ending } from '../intents/ender.js';
import type { Doubt, IntentRow } from '../intents/intent.entity.js';
import type { Call } from './attempts.service.js';
import { ROUND_DELAYS } from './next-step.js';

/** The pauses before trying again to connect, when nothing has left. */
const RECONNECT_DELAYS = [0.2, 1, 2].map((seconds) => seconds * SECOND);

/** How many attempts an intent gets at a downstream that says to come back later. */
const MOST_ATTEMPTS = RECONNECT_DELAYS.length + 1;

export type Settling =
  | { kind: 'end'; ending: Ending }
  | { kind: 'park'; delay: number; change: Partial<IntentRow> }
  /** The downstream's answer is not what an operator has recorded. */
  | { kind: 'contradiction' }
  | { kind: 'ignore' };

/** A second is kept for claiming and revalidating. */
const canWait = ({ dossier, step }: Call, delay: number, now: number): boolean =>
  now + delay + SECOND < Math.min(dossier.deadline, obligedDeadline(dossier.decision, step.obligations));

function settleRefusal(
  row: IntentRow,
  call: Call,
  { reason: why, result, retryAfter }: Extract<CallResult, { kind: 'refused' }>,
  now: number,
): Settling {
  if (retryAfter === undefined) return { kind: 'end', ending: { status: 'failed', reason: why, result } };
  const delay = Math.max(retryAfter, RECONNECT_DELAYS[row.attempts - 1] ?? 0);
  if (row.attempts < MOST_ATTEMPTS && canWait(call, delay, now))
    return { kind: 'park', delay, change: { state: 'revalidated', doubt: null } };
  const advice = `Try again after ${toTime(now + retryAfter)}, under a new request id.`;
  return {
    kind: 'end',
    ending: { status: 'failed', reason: reason(why.code, `${why.message} ${advice}`), result },
  };
}

/** The next round waits as long as the downstream asks. If the deadline leaves no time for that, there is none. */
function keepDoubt(call: Call, finding: CallResult, doubt: Doubt, pause: number, now: number): Settling {
  if (!call.step.tool.definition.idempotency) return { kind: 'park', delay: 0, change: { doubt } };
  const asked = ('retryAfter' in finding && finding.retryAfter) || 0;
  return asked === 0 || canWait(call, asked, now)
    ? { kind: 'park', delay: Math.max(pause, asked), change: { doubt } }
    : { kind: 'park', delay: 0, change: { doubt: { ...doubt, round: ROUND_DELAYS.length, lookedUp: true } } };
}

/** The doubt, with what this finding adds for whoever must settle it. */
function informed(
  doubt: Doubt,
  { step }: Call,
  { reason: why, result, isTaken }: Extract<CallResult, { kind: 'doubtful' }>,
): Doubt {
  const answer = result && { resultJson: JSON.stringify(result), rowsAt: step.tool.definition.result.rows };
  return { ...doubt, reason: why, isTaken, ...(answer && { answer }) };
}

/** What a call's finding means for its intent, which may have moved on since the call began. */
export function settle(row: IntentRow, call: Call, finding: CallResult, now: number): Settling {
  const { row: began, step, isOnlyRequest } = call;
  if (finding.kind === 'succeeded') {
    // An ended intent keeps its dossier only if it was reconciled.
    if (row.state === 'failed' && row.dossier) return { kind: 'contradiction' };
    if (row.state !== 'dispatching' && row.state !== 'unknown') return { kind: 'ignore' };
    const { result, externalId } = finding;
    return {
      kind: 'end',
      ending: {
        status: 'succeeded',
        reason: reason('completed', 'The call took effect.'),
        result,
        externalId,
      },
    };
  }
  if (
    row.state === 'succeeded' &&
    isOnlyRequest &&
    row.attempts === began.attempts &&
    finding.kind === 'refused'
  )
    return { kind: 'contradiction' };

  const { doubt } = row;
  if (row.turn !== began.turn || row.state !== 'dispatching' || !doubt) return { kind: 'ignore' };

  // A lookup that finds nothing proves nothing, and neither does the refusal of a second request.
  if (step.kind === 'look up') return keepDoubt(call, finding, { ...doubt, lookedUp: true }, 0, now);
  const pause = ROUND_DELAYS[doubt.round] ?? 0;
  if (finding.kind === 'doubtful' && (isOnlyRequest || finding.result))
    return keepDoubt(call, finding, informed(doubt, call, finding), pause, now);
  if (!isOnlyRequest || finding.kind === 'doubtful') return keepDoubt(call, finding, doubt, pause, now);

  switch (finding.kind) {
    case 'refused':
      return settleRefusal(row, call, finding, now);
    case 'stale':
      return { kind: 'park', delay: SECOND / 2, change: { state: 'revalidated', doubt: null } };
    case 'unsent': {
      const delay = RECONNECT_DELAYS[row.attempts - 1];
      if (delay === undefined) return { kind: 'end', ending: { status: 'failed', reason: finding.reason } };
      return { kind: 'park', delay, change: { state: 'revalidated', doubt: null } };
    }
  }
}
