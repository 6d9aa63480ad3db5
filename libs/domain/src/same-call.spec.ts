import { describe, expect, it } from '@jest/globals';
import { callDigestOf } from '#domain';
import { derived, REFUND, uuid } from '../../../test/support/fixtures.js';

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
