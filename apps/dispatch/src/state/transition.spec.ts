import { describe, expect, it } from '@jest/globals';
import { reason, toTime } from '#contracts';
import { adding, aDossier, anAuthority, aTool, NOW } from '../../../../test/support/fixtures.js';
import { checksOf } from '../attempts/checks.js';
import { transition } from './transition.js';

const why = reason('downstream_rejected', 'It said no.');
const result = { body: 'A\0B', trust: 'untrusted', truncated: false };
const counters = { fencingToken: 1, attempts: 1 };
const doubt = { reason: why, isReported: false, since: 0, round: 0, lookedUp: false };
const open = { ...counters, credential: { ciphertext: null }, dueAt: 0 };
const inDoubt = { ...open, phase: 'in doubt', doubt };
const UNPROVEN = ['refused', 'unsent', 'stale', 'doubtful'];

/** The transition when a call returns this kind of result, at time 0. */
function after(kind: string, given = {}) {
  const { state = inDoubt, step = 'send', isOnlyRequest = true, attempts = 1, notAfter = 60_000 } = given;
  const [tool, issuance] = [{ definition: aTool(given.tool) }, given.issuance];
  return transition({ ...state, attempts }, {
    type: 'call returned',
    request: { ...counters, attempts, step: { kind: step, tool, issuance }, isOnlyRequest, notAfter },
    result: {
      kind,
      reason: why,
      result,
      retryAfter: given.retryAfter,
      isUnauthorized: issuance !== undefined,
    },
    now: 0,
  } as never);
}
const endingOf = ({ actions }) => actions.find(({ kind }) => kind === 'publish outcome')?.ending;
const kindsOf = ({ actions }) => actions.map(({ kind }) => kind);

describe("a call's result", () => {
  it.each([inDoubt, { ...inDoubt, fencingToken: 2 }, { ...counters, phase: 'unknown' }])(
    'proves success in $phase under token $fencingToken',
    (state) => expect(endingOf(after('succeeded', { state }))).toMatchObject({ status: 'succeeded', result }),
  );

  it('fails the intent, with a refund, when the only request is refused', () => {
    expect(endingOf(after('refused'))).toMatchObject({ status: 'failed' });
    expect(kindsOf(after('refused'))).toEqual(['publish outcome', 'close attempt', 'refund']);
  });

  it('asks for another token after a 401, once, and only if there can be another', () => {
    const issuance = { id: 'first', token: '1' };
    const { state, actions } = after('refused', { issuance });
    expect(state).toEqual({ ...open, phase: 'unsent', rejectedIssuance: 'first' });
    expect(actions).toEqual([{ kind: 'close attempt' }]);
    const checks = { ruling: { verdict: 'allow' }, tool: {}, issuance };
    const revalidated = transition(state, { type: 'revalidated', fencingToken: 1, checks, now: 0 } as never);
    expect(kindsOf(revalidated)).toEqual(['ask for issuance']);

    const again = {
      state: { ...inDoubt, rejectedIssuance: 'first' },
      issuance: { id: 'second', token: '2' },
    };
    expect(endingOf(after('refused', again))).toMatchObject({ status: 'failed' });
    expect(endingOf(after('refused', { issuance: { id: 'static' } }))).toMatchObject({ status: 'failed' });
  });

  it.each(['send', 'look up'])('stays in doubt when a later %s gets a 401', (step) => {
    const given = { step, isOnlyRequest: false, issuance: { id: 'first', token: '1' } };
    expect(after('refused', given)).toEqual({
      state: { ...inDoubt, rejectedIssuance: 'first' },
      actions: [],
    });
  });

  it('is kept in a form that leaves the doubt readable to PostgreSQL, which knows no NUL', () => {
    const { answer } = after('doubtful').state.doubt;
    expect(JSON.stringify(answer)).not.toMatch(/(?<!\\)\\u0000/);
    expect(JSON.parse(answer.resultJson)).toEqual(result);
  });

  it.each([
    ['unsent', 200],
    ['stale', 500],
  ])('leads to another try when it is %s, but not for ever', (kind, dueAt) => {
    expect(after(kind).state).toEqual({ ...open, phase: 'unsent', dueAt });
    expect(endingOf(after(kind, { attempts: 10 }))).toMatchObject({ status: 'failed' });
  });

  it.each([
    ['doubtful', {}],
    ...UNPROVEN.map((kind) => [kind, { isOnlyRequest: false }] as const),
    ...UNPROVEN.map((kind) => [kind, { step: 'look up', isOnlyRequest: false }] as const),
  ])('keeps the doubt if it is %s with %j', (kind, given) => {
    expect(after(kind, given)).toMatchObject({
      state: { phase: 'in doubt', doubt: { since: 0 } },
      actions: [],
    });
  });

  it.each(UNPROVEN)('is ignored if it is %s under a stale fencing token', (kind) => {
    const state = { ...inDoubt, fencingToken: 2 };
    expect(after(kind, { state })).toEqual({ state, actions: [] });
  });

  it('is judged by the state that an earlier result of its batch has left', () => {
    const { state } = after('succeeded');
    expect(kindsOf(after('succeeded', { state }))).toEqual([]);
    expect(kindsOf(after('refused', { state }))).toEqual(['alert']);
  });

  it.each([
    ['succeeded', 'failed', ['alert']],
    ['refused', 'succeeded', ['alert']],
    ['succeeded', 'succeeded', []],
    ['doubtful', 'succeeded', []],
    ['refused', 'failed', ['close attempt']],
  ])('of %s after a reconciliation as %s leads only to %j', (kind, status, actions) => {
    const state = { ...counters, phase: 'reconciled', status };
    expect(after(kind, { state })).toEqual({ state, actions: actions.map((each) => ({ kind: each })) });
  });
});

describe('a downstream that says when to come back', () => {
  const tool = { category: 'write', idempotency: { header: 'Idempotency-Key' } };
  const obliged = adding(aDossier({}, { decision: { obligations: { deadline: '5s' } } }), 'issuance');

  it('is waited for, with no doubt left', () => {
    expect(after('refused', { retryAfter: 5000 })).toEqual({
      state: { ...open, phase: 'unsent', dueAt: 5000 },
      actions: [{ kind: 'close attempt' }],
    });
  });

  it('is given more time at each attempt if it names none', () => {
    const pauses = [1, 2, 3].map((attempts) => after('refused', { retryAfter: 0, attempts }).state.dueAt);
    expect(pauses).toEqual([1000, 3000, 8000]);
    expect(endingOf(after('refused', { retryAfter: 0, attempts: 4 })).reason.message).toContain(
      `after ${toTime(8000)}`,
    );
  });

  it.each([
    { retryAfter: 60_000 },
    { retryAfter: 5000, attempts: 4 },
    { retryAfter: 5000, notAfter: checksOf(obliged, new Map(), anAuthority(), NOW).notAfter - NOW },
  ])('is not waited for with %j, and the outcome tells the time', (given) => {
    expect(endingOf(after('refused', given))).toMatchObject({
      status: 'failed',
      reason: { message: expect.stringContaining(`after ${toTime(given.retryAfter)}`) },
    });
  });

  it.each([
    ['doubtful', {}],
    ['refused', { isOnlyRequest: false }],
    ['refused', { isOnlyRequest: false, step: 'look up' }],
  ])('delays the next round after %s with %j, or ends the rounds', (kind, given) => {
    const asked = (retryAfter: number) => after(kind, { ...given, tool, retryAfter }).state;
    expect(asked(5000)).toMatchObject({ phase: 'in doubt', dueAt: 5000, doubt: { round: 0 } });
    expect(asked(60_000)).toMatchObject({ dueAt: 0, doubt: { round: 5, lookedUp: true } });
  });
});

it.each([
  [true, ['publish outcome', 'close attempt', 'refund']],
  [false, ['publish outcome', 'refund']],
])('a read in doubt fails, and stays in flight unless its worker has reported: %s', (isReported, kinds) => {
  const checks = checksOf(adding(aDossier(), 'issuance'), new Map(), anAuthority(), NOW);
  const state = { ...inDoubt, doubt: { ...doubt, isReported } };
  expect(kindsOf(transition(state as never, { type: 'revalidated', ...counters, checks, now: NOW }))).toEqual(
    kinds,
  );
});

describe('after a restore', () => {
  const unsent = { ...open, phase: 'unsent', attempts: 0 };
  const unknown = { ...counters, phase: 'unknown' };
  const recovered = (state, status: string, wasAttempted = true) =>
    transition(state, { type: 'outcome recovered', ending: { status, reason: why }, wasAttempted } as never);

  it.each([
    [unsent, 'succeeded', ['close attempt']],
    [unsent, 'unknown', []],
    [inDoubt, 'denied', ['close attempt', 'refund']],
    [unknown, 'failed', ['close attempt', 'refund']],
  ])('%j takes the outcome %s from the bus, and does not publish it again', (state, status, kinds) => {
    const next = recovered(state, status);
    expect([next.state.status ?? next.state.phase, next.state.attempts]).toEqual([status, 1]);
    expect(kindsOf(next)).toEqual(kinds);
  });

  it('counts no attempt for an intent that was denied before its first', () => {
    expect(recovered(unsent, 'denied', false)).toMatchObject({ state: { attempts: 0 }, actions: [] });
  });

  it.each([
    [unknown, 'denied'],
    [unknown, 'unknown'],
    [{ ...counters, phase: 'ended', status: 'succeeded' }, 'failed'],
  ])('%j is not changed by the outcome %s', (state, status) => {
    expect(recovered(state, status).state).toBe(state);
  });

  it.each([
    ['funds', 'unknown', ['publish outcome']],
    ['read', 'failed', ['publish outcome', 'close attempt', 'refund']],
  ])('an open %s call with no outcome on the bus counts as sent, and is %s', (category, status, kinds) => {
    const next = transition(unsent as never, { type: 'outcome lost', category } as never);
    expect(endingOf(next)).toMatchObject({ status, reason: { code: 'database_restored' } });
    expect([next.state.attempts, kindsOf(next)]).toEqual([1, kinds]);
  });
});
