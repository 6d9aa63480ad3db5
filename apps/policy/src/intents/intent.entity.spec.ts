import { expect, it } from '@jest/globals';
import { toTime } from '#contracts';
import { assess, UNEXPOSED } from '#domain';
import { anIntent, aSituation, aUser, NOW, uuid } from '../../../../test/support/fixtures.js';
import { newIntentRow } from './intent.entity.js';

const EXPOSED = { untrusted: true, nonpublic: false, sources: ['tool:orders.call'] };
const result = { trust: 'untrusted', classification: 'public' };

function rowOf(category, { hasConsent, ...world }) {
  const situation = aSituation({ ...world, tool: { category, result } });
  const { charges, ...ruling } = assess(anIntent(), situation);
  const decision = { ...ruling, hasConsent, task: uuid(1), at: toTime(NOW) };
  return newIntentRow(decision, { requestKey: 'key', submission: 'digest' }, charges, situation.authority);
}

it.each([
  ['read', {}, { state: 'policy_checked', resultExposure: EXPOSED, changesTask: null }],
  ['delete', {}, { state: 'awaiting_approval', resultExposure: EXPOSED, changesTask: uuid(1) }],
  ['delete', { hasConsent: true }, { state: 'policy_checked', resultExposure: EXPOSED }],
  ['delete', { users: [aUser({ permissions: [] })] }, { resultExposure: UNEXPOSED, changesTask: null }],
])('the row of a new %s says whether it waits, and what its result exposes (%#)', (category, world, row) => {
  expect(rowOf(category, world)).toMatchObject(row);
});
