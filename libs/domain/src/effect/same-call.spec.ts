import { describe, expect, it } from '@jest/globals';
import { callDigestOf, retryDigestOf } from '#domain';
import { derived, REFUND, uuid } from '../../../../test/support/fixtures.js';

const refund = (args = {}) => derived({ order: 7, amount: '120', ...args }, { tool: REFUND }).effect;

describe('the same call', () => {
  const digest = callDigestOf(refund());

  it.each(
    Object.entries({
      'another spelling of the amount': refund({ amount: '120.0' }),
      'an amount that is a number': { ...refund(), arguments: { ...refund().arguments, amount: 120 } },
      'another task and agent': { ...refund(), task: uuid(77), actor: 'other', purpose: 'Other' },
      'another version of the tool': { ...refund(), toolVersion: 'other', description: 'New.' },
    }),
  )('survives %s', (_, effect) => expect(callDigestOf(effect)).toBe(digest));

  it.each(
    Object.entries({
      amount: refund({ amount: '120.01' }),
      argument: refund({ order: 8 }),
      tool: { ...refund(), tool: 'other' },
      principal: { ...refund(), principal: 'bob' },
      tenant: { ...refund(), tenant: 'other' },
    }),
  )('does not have another %s', (_, effect) => expect(callDigestOf(effect)).not.toBe(digest));
});

describe('a retry', () => {
  const noted = (note, effect = refund()) => ({ ...effect, arguments: { ...effect.arguments, note } });

  it('of a known amount may add or reword an argument, and list its resources in any order', () => {
    expect(retryDigestOf(noted('Second try'))).toBe(retryDigestOf(refund()));
    expect(retryDigestOf({ ...refund(), resources: ['a:1', 'a:2'] })).toBe(
      retryDigestOf({ ...refund(), resources: ['a:2', 'a:1'] }),
    );
  });

  it.each([undefined, 'unknown'])('whose money is %s has the same arguments', (money) => {
    const effect = { ...refund(), money };
    expect(retryDigestOf(noted('Second try', effect))).not.toBe(retryDigestOf(effect));
  });

  it.each(
    Object.entries({
      amount: refund({ amount: '120.01' }),
      currency: { ...refund(), money: { amount: '120.00', currency: 'NZD' } },
      resource: refund({ order: 8 }),
      tool: { ...refund(), tool: 'other' },
      principal: { ...refund(), principal: 'bob' },
    }),
  )('does not have another %s', (_, effect) =>
    expect(retryDigestOf(effect)).not.toBe(retryDigestOf(refund())),
  );
});
