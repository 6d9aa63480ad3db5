import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { HOUR, reason, toTime } from '#contracts';
import {
  adding,
  aDossier,
  anAuthority,
  aRevocation,
  NOW,
  SEEDED,
  uuid,
} from '../../../../test/support/fixtures.js';
import { checksOf } from '../attempts/checks.js';
import { rowFor, rowIn, stateOf } from '../intents/intent.entity.js';
import { isOpen } from './state.js';
import { transition } from './transition.js';

const header = 'Idempotency-Key';
const why = reason('downstream_rejected', 'It said no.');
const answer = { body: 'ok', trust: 'untrusted', truncated: false };

/** For each kind of tool, a new row and what a revalidation can find. */
const TOOLS = [undefined, { header }, { header, lookup: '/by-key/{key}' }].map((idempotency) => {
  const tool = { category: 'write', idempotency };
  const checks = (issuance = {}, world = {}, at = NOW) =>
    checksOf(
      adding(aDossier({ tool }), 'issuance', issuance),
      new Map(),
      anAuthority({ tool, ...world }),
      at,
    );
  return {
    hasKey: idempotency !== undefined,
    row: rowFor({ dossier: aDossier({ tool }) }, new Date(NOW)),
    checks: {
      allowed: checks(),
      revoked: checks({}, { revocations: [aRevocation('grant', uuid(1))] }),
      'tool gone': checks({}, { bundle: { tools: [] } }),
      'issuance expired': checks({ expiresAt: toTime(NOW) }),
      'issuance refused': checks({ refusal: why }),
      late: checks({}, {}, NOW + HOUR),
    },
  };
});

const RESULTS = [
  { kind: 'succeeded', result: answer },
  { kind: 'refused', reason: why },
  { kind: 'refused', reason: why, retryAfter: 1000 },
  { kind: 'unsent', reason: why },
  { kind: 'stale' },
  { kind: 'doubtful', reason: why },
  { kind: 'doubtful', reason: why, result: answer, isTaken: true },
];

const { constantFrom: oneOf } = fc;
const move = (weight: number, type: string, fields = {}) => ({
  weight,
  arbitrary: fc.record({ type: fc.constant(type), lag: oneOf(0, 0, 0, 1), ...fields }),
});
const moves = fc.oneof(
  move(8, 'revalidated', { found: fc.constant('allowed') }),
  move(2, 'revalidated', { found: oneOf(...Object.keys(TOOLS[0].checks)) }),
  move(10, 'call returned', { result: oneOf(...RESULTS), which: fc.nat(3) }),
  move(1, 'issued', { ciphertext: oneOf('secret', null) }),
  move(1, 'delayed', { until: fc.constant(NOW) }),
  move(1, 'denied', { reason: fc.constant(why) }),
  move(1, 'reconciled', {
    ending: fc.record({ status: oneOf('succeeded', 'failed'), reconciliation: fc.constant({}) }),
  }),
  move(1, 'erased'),
);

/** Plays the moves, and keeps its own account of the requests that may have taken effect. */
function play({ hasKey, row, checks }, sequence) {
  const [steps, underWay, unproven] = [[], [], new Set()];
  let state = stateOf(row);
  for (const { lag, found, which, ...fields } of sequence) {
    if (found && isOpen(state)) state = { ...state, fencingToken: state.fencingToken + 1 }; // A worker claims it.
    const [request] = fields.result ? underWay.splice(which % underWay.length, 1) : [];
    if (fields.result && !request) continue;
    if (request && ['refused', 'unsent', 'stale'].includes(fields.result.kind)) unproven.delete(request);

    const fencingToken = request?.fencingToken ?? state.fencingToken - lag;
    const event = { ...fields, fencingToken, request, checks: checks[found], now: NOW };
    const { state: next, actions } = transition(state, event);
    const call = actions.find(({ kind }) => kind === 'call')?.request;
    const sends = call?.step.kind === 'send';
    steps.push({
      before: state,
      event,
      next,
      actions,
      sends,
      hasKey,
      row,
      mayHaveHappened: unproven.size > 0,
    });
    if (call) underWay.push(call);
    if (sends) unproven.add(call);
    state = next;
  }
  return steps;
}

const sequences = fc.tuple(oneOf(...TOOLS), fc.array(moves, { minLength: 4, maxLength: 30, size: 'max' }));
const STEPS = fc.sample(sequences, { ...SEEDED, numRuns: 3000 }).flatMap((each) => play(...each));

/** Fails too if the sequences hardly ever come to the case. */
function always(applies: (step) => unknown, holds: (step) => unknown) {
  const cases = STEPS.filter(applies);
  expect(cases.length).toBeGreaterThan(100);
  expect(cases.find((step) => !holds(step))).toBeUndefined();
}

it('sends only when a revalidation allows it, and only from a state that is in doubt', () =>
  always(
    ({ sends }) => sends,
    ({ event, next }) => event.checks.ruling.verdict === 'allow' && next.phase === 'in doubt',
  ));

it('never sends again, while a request may have taken effect, without an idempotency key', () =>
  always(
    ({ sends, mayHaveHappened }) => sends && mayHaveHappened,
    ({ hasKey }) => hasKey,
  ));

it('never fails, denies or refunds while a request may have taken effect, unless an operator says so', () =>
  always(
    ({ before, event, mayHaveHappened }) => mayHaveHappened && !before.status && event.type !== 'reconciled',
    ({ next, actions }) =>
      !['failed', 'denied'].includes(next.status) && actions.every(({ kind }) => kind !== 'refund'),
  ));

it('takes nothing but proof of success from a worker with a stale fencing token', () =>
  always(
    ({ before, event }) =>
      event.fencingToken < before.fencingToken && !['issued', 'reconciled', 'erased'].includes(event.type),
    ({ before, event, next, actions }) =>
      (event.result?.kind === 'succeeded' && next.status === 'succeeded') ||
      (next === before && (before.status || actions.length === 0)),
  ));

it('leaves an ended intent ended, with no call, refund or second outcome', () =>
  always(
    ({ before }) => before.status,
    ({ before, next, actions }) =>
      next.status === before.status && actions.every(({ kind }) => ['alert', 'close attempt'].includes(kind)),
  ));

it('leaves an unknown outcome only on proof of success or by an operator', () =>
  always(
    ({ before, next }) => before.phase === 'unknown' && next !== before,
    ({ event, next }) => next.status && (event.type === 'reconciled' || event.result.kind === 'succeeded'),
  ));

it('reads every state back from its row', () => {
  const states = new Map(STEPS.map(({ next, row }) => [JSON.stringify(next), [next, row]]));
  for (const [state, row] of states.values()) expect(stateOf(rowIn(state, row))).toEqual(state);
});
