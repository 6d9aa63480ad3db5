import { expect, it } from '@jest/globals';
import { AuditRecord, correlate, redactRecord } from '#contracts';
import { adding, aDossier, REFUND } from '../../../../test/support/fixtures.js';

it('takes argument values out of the whole record, and leaves their names and the resources', () => {
  const held = aDossier({ tool: REFUND }, { intent: { arguments: { order: 'o-1', amount: '731.25' } } });
  const display = {
    ...adding(held, 'approval').approval?.display,
    title: 'A refund of AUD 731.25',
    amount: held.effect.money,
    arguments: [{ name: 'amount', value: '"731.25"' }],
    attachments: [{ digest: `sha256:${'1'.repeat(64)}`, size: 3, name: 'yes.txt', mediaType: 'text/yes' }],
  };
  const { intent, decision, entries } = adding(held, 'approval', { display });
  const record = correlate(
    intent.payload,
    decision,
    new Map(entries.map((each) => [each.digest, each.document])),
  );

  const redacted = AuditRecord.parse(redactRecord(record));
  expect(JSON.stringify(redacted)).not.toContain('731.25');
  expect(redacted).toMatchObject({ redacted: true, resources: ['order:o-1'], fingerprint: held.fingerprint });
  expect(Object.keys(redacted.arguments ?? {})).toEqual(['order', 'amount', 'currency']);
  expect(redacted.approval?.display.attachments).toBeUndefined();
  expect(record.approval?.display.attachments).toHaveLength(1);
  expect(record.arguments?.amount).toBe('731.25');
});
