import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { AuditRecord, correlate, reason, toTime } from '#contracts';
import { adding, aDossier, NOW, SEEDED, uuid } from '../../../../test/support/fixtures.js';

const held = aDossier({ tool: { category: 'delete' } });
const reconciled = (
  [
    ['approval', {}],
    ['issuance', {}],
    ['renewal', {}],
    ['issuance', { id: uuid(301), number: 2 }],
    // Dispatch's clock is behind.
    ['revalidation', { issuanceId: uuid(301), at: toTime(NOW - 5000) }],
    ['outcome', { status: 'unknown' }],
    ['outcome', { sequence: 2, externalId: 'r-1', at: toTime(NOW - 1000) }],
  ] as const
).reduce((dossier, [kind, fields]) => adding(dossier, kind, fields), held);

const recordOf = (entries: typeof held.entries, { intent, decision } = held) =>
  correlate(intent.payload, decision, new Map(entries.map(({ digest, document }) => [digest, document])));

describe('an audit record', () => {
  it('tells the whole story', () => {
    const record = AuditRecord.parse(recordOf(reconciled.entries));
    expect(record).toMatchObject({
      ...{ principal: 'alice', chain: [{ id: uuid(1), actor: 'bot' }], arguments: { order: 'o-1' } },
      decisions: [{ by: 'policy' }, { by: 'dispatch' }],
      approval: { approvers: [{ user: 'alice' }] },
      credential: { audience: 'shop', issuanceId: uuid(301) },
      outcome: { status: 'succeeded', externalId: 'r-1' },
      complete: true,
    });
    expect(record.timeline.map(({ state }) => state).join(' ')).toBe(
      'proposed normalized policy_checked awaiting_approval approved revalidated dispatching unknown succeeded',
    );
  });

  it('is the same in any order of arrival, even of rival documents with one number and time', () => {
    const rivals = [
      adding(held, 'issuance', { id: uuid(302), number: 2 }),
      adding(
        held,
        'outcome',
        { status: 'denied', reason: reason('approval_expired', 'Too late.') },
        'approvals',
      ),
    ];
    const entries = [reconciled, ...rivals].flatMap((dossier) => dossier.entries);
    fc.assert(
      fc.property(fc.shuffledSubarray([...entries, ...entries], { minLength: 4 }), (arrived) => {
        expect(recordOf(arrived)).toEqual(recordOf(entries.filter((entry) => arrived.includes(entry))));
      }),
      SEEDED,
    );
  });

  it('is visible while under way, and incomplete while any document is missing', () => {
    expect(recordOf(held.entries)).toMatchObject({ outcome: null, approval: null, complete: false });
    for (const missing of reconciled.entries.slice(0, -1))
      expect(recordOf(reconciled.entries.filter((entry) => entry !== missing)).complete).toBe(false);
  });

  it('holds no half character, whatever a service signed', () => {
    const ended = adding(held, 'outcome', { reason: { code: 'completed', message: 'a\ud83d' } });
    expect(recordOf(ended.entries).outcome?.reason.message).toBe('a\ufffd');
  });

  it('keeps what was submitted when there was no effect', () => {
    const denied = adding(
      aDossier({}, { intent: { tool: 'absent' } }),
      'outcome',
      { status: 'denied' },
      'policy',
    );
    expect(AuditRecord.parse(recordOf(denied.entries, denied))).toMatchObject({
      ...{ tool: 'absent', arguments: { order: 'o-1' }, fingerprint: null, complete: true },
      timeline: [{ state: 'proposed' }, { state: 'denied' }],
    });
  });
});
