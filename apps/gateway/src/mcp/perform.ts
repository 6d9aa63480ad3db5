import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { LIMITS, OCCURRENCE_ARGUMENT, Problem, SECOND, type Preview, type Reply } from '#contracts';
import { digestJson } from '#crypto';
import { awaitsApproval, hasEnded, type Answer, type Call, type Ended, type Holder } from './holder.js';

/** Clients commonly give up after a minute, and should hear before then how to go on. */
const PATIENCE = 45 * SECOND;
/** A fresh read cannot be picked up again later. */
const READ_PATIENCE = LIMITS.connectorTimeout + 30 * SECOND;
const POLL_INTERVAL = SECOND / 2;
const MOST_TRIES = 25;

/** A person said no, and is not asked again. */
const REFUSALS = ['approval_rejected', 'approval_cancelled'];

export interface Order {
  call: Call;
  occurrence: number;
  /** The intent whose approval the client was asked to open, and whether its user went to do so. */
  resumes?: { intentId: string; isBeingAnswered: boolean } | undefined;
}

export interface Performed {
  answer: Answer;
  /** Its outcome was an earlier call's answer. */
  isRepeat: boolean;
  /** The try before this one, which had no effect. */
  earlier?: Reply | undefined;
}

async function follow(
  holder: Holder,
  call: Call,
  first: Answer,
  { until, waitsForPerson }: { until: number; waitsForPerson: boolean },
): Promise<Answer> {
  let answer = first;
  for (let polls = 0; !hasEnded(answer) && performance.now() < until; polls++) {
    if (awaitsApproval(answer) && !waitsForPerson) break;
    if (polls > 0) await setTimeout(POLL_INTERVAL, undefined, { signal: holder.signal });
    answer = await holder.submit(call, answer.requestId, until - performance.now());
  }
  return answer;
}

async function readAfresh(holder: Holder, call: Call): Promise<Performed> {
  const until = performance.now() + READ_PATIENCE;
  const first = await holder.submit(call, `mcp-${randomUUID()}`, LIMITS.longestWait);
  return { answer: await follow(holder, call, first, { until, waitsForPerson: false }), isRepeat: false };
}

const nameOf = (digest: string): string => `mcp-${digest.slice(-32)}`;

const mayHaveActed = ({ status }: Reply): boolean => status === 'succeeded' || status === 'unknown';

const wouldRecur = ({ reason }: Reply, preview: Preview | undefined): boolean =>
  !preview || (preview.verdict === 'deny' && preview.reason.code === reason.code);

/**
 * Whether this ended try answers the call. If not, the next try may follow.
 * @param previewNext previews the call anew, under the next try's request id
 */
async function stands(
  reply: Ended,
  { known, isResumed }: { known: Preview | undefined; isResumed: boolean },
  previewNext: () => Promise<Preview | undefined>,
): Promise<boolean> {
  // Whoever has not had the outcome yet has come for it, whatever the task has done meanwhile.
  if (mayHaveActed(reply)) return isResumed || !(reply.delivery?.wasDelivered && reply.delivery.isOvertaken);
  if (reply.status === 'failed' && !isResumed) return false;
  // A preview does not look for attachments, so it cannot say whether they are still missing.
  if (reply.status === 'denied' && [...REFUSALS, 'content_missing'].includes(reply.reason.code)) return true;
  const fresh = await previewNext();
  // A later try may have taken effect while the reason for this ending was gone.
  if (fresh?.isTaken) return false;
  // The denial may be younger than the preview that was known.
  return isResumed || wouldRecur(reply, known) || wouldRecur(reply, fresh);
}

/**
 * Makes a tool call an intent. The request id comes from what is asked and never from the JSON-RPC id, so policy
 * knows a re-issued call as a repeat. Tries are numbered, and one is begun only after the one before it has ended
 * without effect, or another call of the task has followed its effect. So all replicas agree on the current try.
 */
export async function perform(holder: Holder, { call, occurrence, resumes }: Order): Promise<Performed> {
  const until = performance.now() + PATIENCE;
  // Any auditor sees a request id, so it is salted. A call that was begun under the bare digest goes on under that.
  const digest = digestJson([holder.grant, call, occurrence]);
  const preview = await holder.preview(call, `${nameOf(holder.salt(digest))},${nameOf(digest)}`);
  if (!resumes && preview?.verdict === 'allow' && preview.effect?.category === 'read') {
    return readAfresh(holder, call);
  }

  const [, name = nameOf(holder.salt(digest)), last = '1'] =
    /^(.*)-(\d+)$/.exec(preview?.lastTry ?? '') ?? [];
  const first = Number(last);
  const idOf = (number: number): string => `${name}-${number}`;
  let earlier: Reply | undefined;
  for (let number = first; number < first + MOST_TRIES; number++) {
    // With no wait, so that any outcome but a denial is known to be an earlier call's.
    const answer = await holder.submit(call, idOf(number), 0);
    const isResumed = answer.intentId === resumes?.intentId;
    if (!hasEnded(answer)) {
      const waitsForPerson = isResumed && resumes.isBeingAnswered;
      const latest = await follow(holder, call, answer, { until, waitsForPerson });
      return { answer: latest, isRepeat: false, earlier };
    }
    if (await stands(answer, { known: preview, isResumed }, () => holder.preview(call, idOf(number + 1)))) {
      if (isResumed) return { answer, isRepeat: false };
      // A client that resumes another try is being given what a later call began.
      const isOthers = resumes !== undefined || answer.delivery?.wasDelivered === true;
      const isDecidedAnew = answer.status === 'denied' && !REFUSALS.includes(answer.reason.code);
      return { answer, isRepeat: isOthers && !isDecidedAnew };
    }
    earlier = mayHaveActed(answer) ? undefined : answer;
  }
  throw new Problem(
    'limit_exceeded',
    `This call has been tried ${MOST_TRIES} times without effect, last with ${earlier?.reason.code ?? ''}. To go on trying, pass ${OCCURRENCE_ARGUMENT}: ${occurrence + 1}.`,
  );
}
