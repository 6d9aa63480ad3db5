import { describe, expect, it } from '@jest/globals';
import { HOUR, MINUTE } from '#contracts';
import { assess, overLimit } from '#domain';
import { aGrant, anAgent, anIntent, aSituation, REFUND, uuid } from '../../../../test/support/fixtures.js';

const ruling = (world, args = {}) =>
  assess(anIntent({ arguments: { order: 'o-1', ...args } }), aSituation(world));
const limited = (limits, tool?) => ({ tool, grants: [aGrant({ limits })] });
const spend = [
  { amount: '5', currency: 'USD' },
  { amount: '50', currency: 'AUD' },
];
const chain = (limits?) => ({
  agents: [anAgent({ delegatesTo: ['a/b'] }), anAgent({ id: 'a/b' })],
  grants: [aGrant({ limits }), aGrant({ id: uuid(2), parent: uuid(1), actor: 'a/b', limits })],
});

describe("a grant's limits", () => {
  const charge = (id, unit, amount, limit, words, window?) => ({
    ...{ budget: `grant/${uuid(1)}/${id}`, unit, amount, limit, window },
    ...{ source: uuid(1), description: `the task's limit of ${words}` },
  });

  it('are each a budget of their own', () => {
    const limits = { calls: 3, rate: { calls: 2, per: '1m' }, rows: 7, spend };
    expect(ruling(limited(limits, REFUND), { amount: '12.5' }).charges).toEqual([
      charge('calls', 'calls', 1n, 3n, '3 calls'),
      charge('rate', 'calls', 1n, 2n, '2 calls per 1m', MINUTE),
      charge('rows', 'rows', 0n, 7n, '7 rows'),
      charge('spend/AUD', 'money', 1250n, 5000n, 'AUD 50.00'),
    ]);
  });

  it('need a row left for a read, and no money for a call that moves none', () => {
    expect(ruling(limited({ rows: 7, spend })).charges).toEqual([charge('rows', 'rows', 1n, 7n, '7 rows')]);
  });

  it.each([{}, { amount: '1', currency: 'EUR' }])('on spending never fit %j', (args) => {
    expect(ruling(limited({ spend }, REFUND), args)).toMatchObject({
      reason: {
        code: 'limit_exceeded',
        message:
          "This call would exceed the task's limit on spending, which needs a known amount in a listed currency. Ask the user for a task with a higher one.",
      },
      decidedBy: { layer: 'limit', name: uuid(1) },
    });
  });

  it('say whose they are, and whether waiting helps', () => {
    const { charges } = ruling(chain({ rate: { calls: 1, per: '1m' } }));
    expect(overLimit(charges, ({ source }) => (source === uuid(2) ? 1n : 0n)).reason.message).toBe(
      "This call would exceed a/b's limit of 1 calls per 1m. Try later, under a new request id.",
    );
  });
});

describe("a bundle's limit", () => {
  const chargesOf = (limit) =>
    ruling({ ...chain(), bundle: { limits: [{ id: 'cap', each: 'user', per: '1h', calls: 9, ...limit }] } })
      .charges;

  it('counts over its window', () => {
    expect(chargesOf({})).toEqual([
      {
        budget: 'limit/acme/cap/user/alice/calls',
        unit: 'calls',
        amount: 1n,
        limit: 9n,
        window: HOUR,
        source: 'cap',
        description: 'the limit cap for alice of 9 calls per 1h',
      },
    ]);
  });

  it.each([
    [{ each: 'tenant' }, ['tenant/acme']],
    [{ each: 'agent' }, ['agent/bot', 'agent/a%2Fb']],
    [{ each: 'agent', agents: ['bot'] }, ['agent/bot']],
    [{ users: ['alice'], agents: ['a/b'], categories: ['read'], tools: ['orders.call'] }, ['user/alice']],
    [{ users: ['bob'] }, []],
    [{ agents: ['other'] }, []],
    [{ categories: ['write'] }, []],
    [{ tools: ['other'] }, []],
  ])('with %j is paid by %j', (limit, payers) => {
    expect(chargesOf(limit).map(({ budget }) => budget)).toEqual(
      payers.map((payer) => `limit/acme/cap/${payer}/calls`),
    );
  });
});
