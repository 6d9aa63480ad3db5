import { describe, expect, it } from '@jest/globals';
import { reason, toTime } from '#contracts';
import { aTool } from '../../../../test/support/fixtures.js';
import { settle } from './settle.js';

const why = reason('downstream_rejected', 'It said no.');
const result = { body: 'A\0B', trust: 'untrusted', truncated: false };
const began = {
  state: 'dispatching',
  turn: 1,
  attempts: 1,
  doubt: { reason: why, since: 0, round: 0, lookedUp: false },
};
const UNPROVEN = ['refused', 'unsent', 'stale', 'doubtful'];

function settled(finding: string, given = {}) {
  const { row = {}, step = 'send', isOnlyRequest = true, tool, obligations = {}, retryAfter } = given;
  const dossier = { deadline: 60_000, decision: { at: toTime(0) } };
  const call = {
    row: began,
    dossier,
    step: { kind: step, tool: { definition: aTool(tool) }, obligations },
    isOnlyRequest,
  };
  return settle(
    { ...began, ...row } as never,
    call as never,
    { kind: finding, reason: why, result, retryAfter } as never,
    0,
  );
}
const ending = (status: string) => ({ kind: 'end', ending: { status } });

describe('settling', () => {
  it.each([{}, { turn: 2 }, { state: 'unknown' }])('takes proof of success at %j', (row) => {
    expect(settled('succeeded', { row })).toMatchObject({
      kind: 'end',
      ending: { status: 'succeeded', result },
    });
  });

  it('fails when the only request is refused', () => {
    expect(settled('refused')).toMatchObject(ending('failed'));
  });

  it('keeps an answer in a form that leaves the doubt readable to PostgreSQL, which knows no NUL', () => {
    const { answer } = settled('doubtful').change.doubt;
    expect(JSON.stringify(answer)).not.toMatch(/(?<!\\)\\u0000/);
    expect(JSON.parse(answer.resultJson)).toEqual(result);
  });

  it('tries again when nothing left, but not for ever', () => {
    expect(settled('unsent')).toMatchObject({ kind: 'park', change: { state: 'revalidated', doubt: null } });
    expect(settled('unsent', { row: { attempts: 10 } })).toMatchObject(ending('failed'));
  });

  it.each([
    ['doubtful', {}],
    ...UNPROVEN.map((finding) => [finding, { isOnlyRequest: false }] as const),
    ...UNPROVEN.map((finding) => [finding, { step: 'look up', isOnlyRequest: false }] as const),
  ])('keeps the doubt after %s with %j', (finding, given) => {
    const settling = settled(finding, given);
    expect(settling.kind).toBe('park');
    expect({ ...began, ...settling.change }).toMatchObject({ state: 'dispatching', doubt: { since: 0 } });
  });

  it.each(UNPROVEN)('ignores %s from a worker whose turn has passed', (finding) => {
    expect(settled(finding, { row: { turn: 2 } })).toEqual({ kind: 'ignore' });
  });

  it.each([
    ['succeeded', 'failed', 'contradiction'],
    ['refused', 'succeeded', 'contradiction'],
    ['succeeded', 'succeeded', 'ignore'],
    ['doubtful', 'succeeded', 'ignore'],
    ['refused', 'failed', 'ignore'],
  ])('takes %s after a reconciliation as %s for: %s', (finding, state, kind) => {
    expect(settled(finding, { row: { state, dossier: {} } })).toEqual({ kind });
  });
});

describe('a downstream that says when to come back', () => {
  const tool = { category: 'write', idempotency: { header: 'Idempotency-Key' } };

  it('is waited for, with no doubt left', () => {
    expect(settled('refused', { retryAfter: 5000 })).toEqual({
      kind: 'park',
      delay: 5000,
      change: { state: 'revalidated', doubt: null },
    });
  });

  it.each([
    { retryAfter: 60_000 },
    { retryAfter: 5000, row: { attempts: 4 } },
    { retryAfter: 5000, obligations: { deadline: '5s' } },
  ])('is not waited for with %j, and the outcome tells the time', (given) => {
    expect(settled('refused', given).ending).toMatchObject({
      status: 'failed',
      reason: { message: expect.stringContaining(`after ${toTime(given.retryAfter)}`) },
    });
  });

  it.each([
    ['doubtful', {}],
    ['refused', { isOnlyRequest: false }],
    ['refused', { isOnlyRequest: false, step: 'look up' }],
  ])('delays the next round after %s with %j, or ends the rounds', (finding, given) => {
    const after = (retryAfter: number) => settled(finding, { ...given, tool, retryAfter });
    expect(after(5000)).toMatchObject({ kind: 'park', delay: 5000, change: { doubt: { round: 0 } } });
    expect(after(60_000)).toMatchObject({ delay: 0, change: { doubt: { round: 5, lookedUp: true } } });
  });
});
