import { reason } from '#contracts';
import { DestinationRefused } from '#egress';
import type { Answer } from '../../shared/sending/answers/answer.js';
import { judge } from '../../shared/sending/answers/judge.js';
import { leavesDoubt } from '../../shared/sending/answers/statuses.js';
import { doubtful, OUTSIDE_NETWORKS, refused, refuseDestination, unsent } from '../../shared/sending/call.js';
import { causeOf, isHandshakeRefused } from '../../shared/sending/causes.js';
import type { ConnectorCall, CallResult } from '../../shared/sending/sender.js';
import { TooLate, type Exchange } from './exchange.js';
import { withNextPage } from './next-page.js';

const RESOURCE_CHANGED =
  'The resource no longer has that version, so nothing was done. Read it again, and use a new request id.';
const TOO_SLOW =
  'The downstream asked for another request too late for it to be sent. Try later, under a new request id.';

/** What it means that no answer came. */
export function judgeNoAnswer(
  { kind, error }: Exclude<Exchange, { kind: 'answered' }>,
  isFirst: boolean,
): CallResult {
  if (error instanceof DestinationRefused) return refuseDestination(OUTSIDE_NETWORKS);
  // Dispatch repeats a stale attempt more often than others, so a downstream that redirects slowly must not make it stale.
  if (error instanceof TooLate)
    return isFirst ? { kind: 'stale' } : unsent('downstream_unavailable', TOO_SLOW);
  const cause = causeOf(error);
  if (kind === 'lost' && !isHandshakeRefused(error)) {
    return doubtful(
      'response_lost',
      `The request was sent, but no answer came from the downstream: ${cause}.`,
    );
  }
  return unsent(
    'downstream_unavailable',
    `The downstream cannot be reached: ${cause}. Nothing was sent. Try later, under a new request id.`,
  );
}

/** What a status from 400 up means, unless the bundle says otherwise. */
function judgeErrorStatus(
  { status, result, retryAfter }: Answer,
  { effect, tool }: ConnectorCall,
): CallResult {
  const unavailable = reason('downstream_unavailable', `The downstream answered ${status}.`);
  // Some APIs, like GitHub's, limit rates with a 403. Only the time to come back tells that from a refusal.
  const mayBeBusy = status === 403 || (status === 503 && tool.definition.category === 'read');
  if (status === 429 || (mayBeBusy && retryAfter !== undefined))
    return { kind: 'refused', reason: unavailable, result, retryAfter: retryAfter ?? 0 };
  if (status >= 500) return { kind: 'doubtful', reason: unavailable, result, retryAfter };
  if (leavesDoubt(status, tool.definition)) {
    const message = `The downstream answered ${status}, which does not show that nothing was done.`;
    return { ...doubtful('response_unclear', message), result, retryAfter };
  }
  if (status === 412 && effect.resourceVersion !== undefined)
    return { ...refused('resource_changed', RESOURCE_CHANGED), result };
  const message = `The downstream refused the call with ${status}. The result has its answer.`;
  return { ...refused('downstream_rejected', message), result };
}

/** What an answer other than a redirect means. */
export const judgeAnswer = (answer: Answer, call: ConnectorCall): CallResult =>
  answer.status < 300
    ? judge(withNextPage(answer, call), call)
    : judge(answer, call, judgeErrorStatus(answer, call));

/**
 * What a redirect means when Writ does not follow it.
 * @param why the reason for not following
 */
export const judgeRedirect = (answer: Answer, why: string, call: ConnectorCall): CallResult =>
  judge(answer, call, {
    kind: leavesDoubt(answer.status, call.tool.definition) ? 'doubtful' : 'refused',
    reason: reason('redirect_refused', `The downstream answered ${answer.status}, and ${why}.`),
  });
