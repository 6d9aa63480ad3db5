import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { noticeOf } from './announce.js';

it('keeps only what may leave Writ, whatever else the item holds', () => {
  const common = {
    kind: 'elevation' as const,
    tenant: 'demo',
    id: randomUUID(),
    status: 'pending',
    fingerprint: `sha256:${'0'.repeat(64)}`,
    approvers: [{ tokenRole: 'admin' }],
  };
  const details = { agent: 'assistant', requestedBy: 'rep' };
  const item = { ...common, ...details, reason: 'Private', permissions: [{ resources: ['order:o-1'] }] };
  expect(noticeOf(item, 0)).toEqual({ ...common, at: '1970-01-01T00:00:00.000Z', details });
});
