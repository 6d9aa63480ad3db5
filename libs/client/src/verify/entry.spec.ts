import { describe, expect, it } from '@jest/globals';
import { SENSITIVE_KINDS } from '#contracts';
import { digestBytes, digestJson, salted } from '#crypto';
import { correlate } from '../../../../apps/audit/src/records/correlate.js';
import {
  aChange,
  adding,
  aDossier,
  aGrant,
  aVote,
  keyring,
  NOW,
  signers,
  uuid,
} from '../../../../test/support/fixtures.js';
import { checkEntry } from './entry.js';

const approved = adding(
  aDossier({ tool: { category: 'delete' } }, { decision: { grant: uuid(1) } }),
  'approval',
);
const { intent, decision, entries, summaries } = adding(adding(approved, 'revalidation'), 'outcome', {
  externalId: 'r-1',
  reconciliation: { by: 'on-call', evidence: 'Seen \ud83d' },
});
const grant = signers.grants.sign(aChange('grant', aGrant()));
const record = correlate(
  intent.payload,
  decision,
  new Map(entries.map(({ digest, document }) => [digest, document])),
);
const all = [
  { kind: 'intent', signed: intent },
  ...[...entries, ...summaries].map(({ document: { kind }, signed }) => ({ kind, signed })),
];

/** What an audit service that lies would seal: its digests are all in order. */
function check(changes = {}, documents = all, sealed = undefined, redacted = false) {
  const [content, details] = [{ ...record, ...changes }, { arguments: record.arguments }];
  const leaf = {
    ...{
      log: 'records',
      id: record.intentId,
      content: digestJson(sealed ?? content),
      filing: digestJson(null),
    },
    ...{ details: digestJson(details), grants: [digestBytes(grant.payload)] },
    documents: documents.map(({ kind, signed }) => ({
      kind,
      digest: salted(kind === 'intent' ? decision.salt : undefined, digestBytes(signed.payload)),
    })),
  };
  const shown = documents.filter(({ kind }) => !redacted || !SENSITIVE_KINDS.includes(kind));
  const entry = {
    content,
    details: redacted ? undefined : details,
    grants: [grant],
    documents: shown.map(({ signed }) => signed),
  };
  return checkEntry(entry, leaf, keyring, { redacted, now: NOW });
}

describe('a sealed record', () => {
  it('verifies when it says what the services signed', () => expect(check()).toBe('whole'));

  it.each([
    ['outcome', { externalId: 'r-2' }],
    ['outcome', { reconciliation: undefined }],
    ['approval', { status: 'expired' }],
    ['approval', { approvers: [aVote('mallory')] }],
    ['approval', { approvers: [aVote('alice', { mfa: true })] }],
    ['approval', { rejectedBy: aVote('bob') }],
    ['approval', { consent: { id: uuid(9), givenBy: 'alice' } }],
  ])('is refused when its %s has %j', (part, fields) => {
    expect(() => check({ [part]: { ...record[part], ...fields } })).toThrow(`its ${part} is not`);
  });

  it('is refused with other resources, or without its approval', () => {
    expect(() => check({ resources: ['order:o-2'] })).toThrow('its resources are not');
    expect(() => check({ approval: null })).toThrow('its approval is not');
  });

  it.each([
    ['intent', 'does not list one intent'],
    ['decision', 'does not list one decision'],
    ['approval', 'that its outcome follows'],
    ['revalidation', 'that its outcome follows'],
  ])('is refused when its leaf leaves out the %s', (absent, fault) => {
    expect(() =>
      check(
        {},
        all.filter(({ kind }) => kind !== absent),
      ),
    ).toThrow(fault);
  });

  it('is refused when a document is listed under another kind', () => {
    const hidden = all.map((each) => (each.kind === 'approval' ? { ...each, kind: 'note' } : each));
    expect(() => check({ approval: null }, hidden)).toThrow('its approval is listed as something else');
  });

  it('is refused as changed when it has no canonical form', () => {
    expect(() => check({ purpose: '\ud83d' }, all, record)).toThrow('its content is not what was sealed');
  });
});

describe('a redacted record', () => {
  const checkRedacted = (changes = {}, documents = all) => check(changes, documents, undefined, true);

  it('verifies against the summaries', () => expect(checkRedacted()).toBe('redacted'));

  it.each([
    [{ principal: 'mallory' }, 'differs from the decision'],
    [{ tool: 'orders.other' }, 'differs from the decision'],
    [{ fingerprint: digestBytes('') }, 'differs from the decision'],
    [{ chain: [] }, 'differs from the decision'],
    [{ decisions: [{ ...record.decisions[0], verdict: 'allow' }] }, 'differs from the decision'],
    [{ resources: [] }, 'its resources are not'],
    [{ approval: { ...record.approval, approvers: [aVote('mallory')] } }, 'its approval is not'],
  ])('is refused with %j', (changes, fault) => expect(() => checkRedacted(changes)).toThrow(fault));

  it.each(['decision-summary', 'approval-summary'])(
    'is unproved without its %s, though whole with its values',
    (absent) => {
      const rest = all.filter(({ kind }) => kind !== absent);
      expect([checkRedacted({}, rest), check({}, rest)]).toEqual(['unproved', 'whole']);
    },
  );

  it('is refused with the summary of another decision', () => {
    const [{ signed }] = aDossier().summaries;
    const swapped = all.map((each) => (each.kind === 'decision-summary' ? { ...each, signed } : each));
    expect(() => checkRedacted({}, swapped)).toThrow('its summary is of another decision');
  });
});
