import { reason, SECOND, toMilliseconds } from '#contracts';
import { nextStep, withoutProof } from './next-step.js';
import { afterNoEffect, afterNoProof, firstDoubt, nextRound, pauseBefore } from './retries.js';
import {
  awaitsIssuance,
  isHeldBy,
  isOpen,
  type Action,
  type Ending,
  type Event,
  type OpenState,
  type State,
} from './state.js';

const RENEWAL_WAIT = 30 * SECOND;
/** How long past a call's timeout its worker has to report, before it is taken to have vanished. */
const GRACE = 5 * SECOND;
const COMPLETED = reason('completed', 'The call took effect.');
const RESTORED = reason(
  'database_restored',
  'The database was restored from a backup while this call was under way.',
);

interface Transition {
  state: State;
  actions: Action[];
}
type EventOf<Type> = Extract<Event, { type: Type }>;

const to = (state: State, ...actions: Action[]): Transition => ({ state, actions });

/** Every change of an intent's state. An event that does not apply gives back the very same state. */
export function transition(state: State, event: Event): Transition {
  const same = to(state);
  switch (event.type) {
    case 'issued': {
      if (!awaitsIssuance(state)) return same;
      const credential = { ciphertext: event.ciphertext };
      return to({ ...state, credential, fencingToken: state.fencingToken + 1, dueAt: event.now });
    }
    case 'revalidated':
      return isHeldBy(state, event) ? afterRevalidation(state, event) : same;
    case 'delayed':
      return isHeldBy(state, event) ? to({ ...state, dueAt: event.until }) : same;
    case 'denied':
      return isHeldBy(state, event) && state.phase === 'unsent' ? deny(state, event) : same;
    case 'call returned':
      return afterCall(state, event);
    case 'reconciled':
      return state.phase === 'unknown' ? end(state, event.ending) : same;
    case 'outcome recovered': {
      // Even a denial ends doubt here: the backup may be from just before an attempt that sent nothing.
      const resolves = state.phase === 'unknown' && ['succeeded', 'failed'].includes(event.ending.status);
      if (!isOpen(state) && !resolves) return same;
      return close(
        { ...state, attempts: Math.max(state.attempts, Number(event.wasAttempted)) },
        event.ending,
      );
    }
    case 'outcome lost':
      if (!isOpen(state)) return same;
      return end({ ...state, attempts: Math.max(state.attempts, 1) }, withoutProof(event.category, RESTORED));
    case 'erased':
      return 'status' in state ? to({ ...state, phase: 'ended' }) : same;
  }
}

function afterRevalidation(state: OpenState, { checks, now }: EventOf<'revalidated'>): Transition {
  const step = nextStep(state, checks);
  const doubt = state.phase === 'in doubt' ? state.doubt : undefined;
  switch (step.kind) {
    case 'deny':
      return deny(state, { reason: step.ruling.reason, ruling: step.ruling });
    case 'give up': {
      const ended = end(state, step.ending);
      // A worker that has not reported may still send, so its attempt stays open even though a read has failed.
      return to(
        ended.state,
        ...ended.actions.filter(({ kind }) => kind !== 'close attempt' || doubt?.isReported),
      );
    }
    case 'renew':
      return to({ ...state, credential: 'awaited', dueAt: now + RENEWAL_WAIT }, { kind: 'ask for issuance' });
    case 'wait':
      return to({
        ...state,
        phase: 'in doubt',
        doubt: step.doubt,
        dueAt: now + pauseBefore(step.doubt.round),
      });
    case 'look up':
    case 'send': {
      const dueAt = now + toMilliseconds(step.tool.connector.timeout) + GRACE;
      const next: State =
        step.kind === 'look up'
          ? { ...state, dueAt }
          : {
              ...state,
              dueAt,
              phase: 'in doubt',
              attempts: state.attempts + 1,
              doubt: doubt ? nextRound(doubt) : firstDoubt(checks.at),
            };
      const { attempts, fencingToken } = next;
      const request = { step, attempts, fencingToken, notAfter: checks.notAfter, isOnlyRequest: !doubt };
      return to(next, { kind: 'call', request });
    }
  }
}

function afterCall(state: State, { request, result, now }: EventOf<'call returned'>): Transition {
  const rowsAt = request.step.tool.definition.result.rows;
  // Proof of success counts from any worker, however late.
  if (result.kind === 'succeeded' && (state.phase === 'in doubt' || state.phase === 'unknown'))
    return end(state, {
      status: 'succeeded',
      reason: COMPLETED,
      result: result.result,
      externalId: result.externalId,
      rowsAt,
    });

  if ('status' in state) {
    const provesFailure =
      result.kind === 'refused' && request.isOnlyRequest && request.attempts === state.attempts;
    if (state.status === 'succeeded' && provesFailure) return to(state, { kind: 'alert' });
    if (state.status !== 'failed') return to(state);
    return to(state, {
      kind: result.kind === 'succeeded' && state.phase === 'reconciled' ? 'alert' : 'close attempt',
    });
  }
  if (!isHeldBy(state, request) || state.phase !== 'in doubt' || result.kind === 'succeeded')
    return to(state);

  // A lookup that finds nothing proves nothing, and neither does the refusal of a second request.
  if (result.kind === 'doubtful' || !request.isOnlyRequest)
    return to({ ...state, ...afterNoProof(state.doubt, request, result, now) });

  const { doubt, ...cleared } = state;
  const retry = afterNoEffect(request, result, now);
  return 'dueAt' in retry
    ? to({ ...cleared, phase: 'unsent', dueAt: retry.dueAt }, { kind: 'close attempt' })
    : end(state, { ...retry, status: 'failed', rowsAt });
}

function deny(state: State, { reason, ruling }: Pick<EventOf<'denied'>, 'reason' | 'ruling'>): Transition {
  const ending = { status: 'denied', reason } as const;
  return ruling ? end(state, ending, { kind: 'record denial', ruling }) : end(state, ending);
}

function end(state: State, ending: Ending, ...before: Action[]): Transition {
  const closed = close(state, ending);
  return to(closed.state, ...before, { kind: 'publish outcome', ending }, ...closed.actions);
}

/** An unknown outcome keeps its attempt open and its money reserved. */
function close({ attempts, fencingToken }: State, { status, reconciliation }: Ending): Transition {
  if (status === 'unknown') return to({ phase: 'unknown', attempts, fencingToken });
  const state: State = { phase: reconciliation ? 'reconciled' : 'ended', status, attempts, fencingToken };
  if (attempts === 0) return to(state);
  return status === 'succeeded'
    ? to(state, { kind: 'close attempt' })
    : to(state, { kind: 'close attempt' }, { kind: 'refund' });
}
