import { expect, it } from '@jest/globals';
import { digestBytes } from '#crypto';
import { printsOf } from '#egress';
import { BatchMemo } from '../issuances/batch-memo.js';
import { LeakGuard } from './leak-guard.js';

const secret = Buffer.from('k3y-of-the-shop-0123456789');
const digest = digestBytes(secret);
const stored = {
  sources: async () => [{}],
  sought: async () => ({ label: 'a key', prints: printsOf(secret) }),
};

it.each([
  ['credential_in_content', [{ size: secret.length, slice: secret }]],
  ['content_missing', []],
])('refuses an attachment with %s, and does not name its digest', async (code, rows) => {
  const guard = new LeakGuard({ query: async () => rows } as never, stored as never);
  const effect = { tenant: 'acme', arguments: {}, attachments: [{ digest }] };
  const refusal = await guard.check(effect as never, '', new BatchMemo());
  expect(refusal?.code).toBe(code);
  expect(JSON.stringify(refusal)).not.toContain(digest);
});
