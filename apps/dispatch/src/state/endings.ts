import { reason, type Effect, type Reason, type Result } from '#contracts';
import type { Ruling } from '#domain';
import type { Action, Doubt, Ending, State, Transition } from './state.js';

/** The state after an outcome. An unknown one keeps its attempt open and its money reserved. */
export function close({ attempts, fencingToken }: State, ending: Ending): Transition {
  const { status, reconciliation, mayStillArrive } = ending;
  if (status === 'unknown') return { state: { phase: 'unknown', attempts, fencingToken }, actions: [] };
  const actions: Action[] = [];
  if (attempts > 0 && !mayStillArrive) actions.push({ kind: 'close attempt' });
  if (attempts > 0 && status !== 'succeeded') actions.push({ kind: 'refund' });
  return {
    state: { phase: reconciliation ? 'reconciled' : 'ended', status, attempts, fencingToken },
    actions,
  };
}

/** Closes the intent with an outcome that is yet to be published. */
export function end(state: State, ending: Ending): Transition {
  const closed = close(state, ending);
  return { ...closed, actions: [{ kind: 'publish outcome', ending }, ...closed.actions] };
}

export function deny(state: State, why: Reason, ruling: Ruling | undefined): Transition {
  const ended = end(state, { status: 'denied', reason: why });
  return ruling ? { ...ended, actions: [{ kind: 'record denial', ruling }, ...ended.actions] } : ended;
}

export const succeeded = ({ result, externalId }: Pick<Ending, 'result' | 'externalId'>): Ending => ({
  status: 'succeeded',
  reason: reason('completed', 'The call took effect.'),
  result,
  externalId,
});

/** For a doubt that stays unresolved, with whatever the downstream last answered. */
export const unresolved = (
  category: Effect['category'],
  { reason: why, answer, isReported }: Doubt,
): Ending => ({
  ...withoutProof(category, category === 'read' ? reason('downstream_unavailable', why.message) : why),
  result: answer && (JSON.parse(answer.resultJson) as Result),
  rowsAt: answer?.rowsAt,
  mayStillArrive: !isReported,
});

export const lostInRestore = (category: Effect['category']): Ending =>
  withoutProof(
    category,
    reason('database_restored', 'The database was restored from a backup while this call was under way.'),
  );

/** How a call ends that may or may not have arrived. A read has no effect, so it has simply failed. */
function withoutProof(category: Effect['category'], { code, message }: Reason): Ending {
  if (category === 'read')
    return { status: 'failed', reason: reason(code, `${message} Try again, under a new request id.`) };
  const advice = `It may ${code === 'accepted' ? 'still take' : 'have taken'} effect, so do not send it again. An operator will reconcile it.`;
  return { status: 'unknown', reason: reason(code, `${message} ${advice}`) };
}
