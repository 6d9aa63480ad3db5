import { expect, test } from '@jest/globals';
import { countEndings } from './track-records.js';

test.each([
  [undefined, 'succeeded', 'ok', ['succeeded']],
  ['require_approval', 'succeeded', 'ok', ['succeeded']],
  ['deny', 'succeeded', 'ok', []],
  ['deny', 'denied', 'approval_rejected', ['denied', 'rejected']],
])('a call observed as %s that ends %s (%s) counts as %j', async (verdict, status, code, endings) => {
  const outcome = { status, reason: { code } };
  const decision = { tenant: 'acme', actor: 'bot', principal: 'ann', observed: verdict && { verdict } };
  const counted: { ending: string }[] = [];
  const tx = { send: (_, [rows]) => counted.push(...JSON.parse(rows)) };
  await countEndings(tx as never, [{ decision, outcome, all: () => [outcome] }] as never);
  expect(counted.map(({ ending }) => ending)).toEqual(endings);
});
