import { describe, expect, it } from '@jest/globals';
import { InvalidInput, orInvalid, SERVICES, type Dossier } from '#contracts';
import { digestBytes } from '#crypto';
import { VerifiedDossier, verifyMessage } from '#dossier';
import { adding, aDossier, aSignedIntent, keyring, signers, uuid } from '../../../test/support/fixtures.js';

const WORLD = { tool: { category: 'delete' } };
const held = aDossier(WORLD);
const approved = adding(held, 'approval');
const verify = (dossier: Dossier) => VerifiedDossier.verify(dossier, keyring);
const accepts = (dossier: Dossier) => !(orInvalid(() => verify(dossier)) instanceof InvalidInput);
const lastOf = (dossier: VerifiedDossier) => dossier.toJSON().documents.at(-1)!;
const dossierOf = (...documents: Dossier['documents']) => ({ intent: held.intent, documents });

describe('a dossier', () => {
  it('survives the wire, and its outcome names every document before it', () => {
    const before = adding(adding(approved, 'issuance'), 'revalidation');
    const ended = verify(JSON.parse(JSON.stringify(adding(before, 'outcome'))));
    expect(ended.effect).toEqual(held.effect);
    expect(ended.outcome?.follows).toEqual(
      before.toJSON().documents.map(({ payload }) => digestBytes(payload)),
    );
  });

  it('is opened by policy only', () => {
    expect(SERVICES.filter((service) => accepts(dossierOf(signers[service].sign(held.decision))))).toEqual([
      'policy',
    ]);
  });

  it.each([
    ['approval', {}, ['approvals']],
    ['issuance', {}, ['credentials']],
    ['renewal', {}, ['dispatch']],
    ['revalidation', {}, ['dispatch']],
    ['outcome', { status: 'succeeded' }, ['dispatch']],
    ['outcome', { status: 'failed' }, ['dispatch']],
    ['outcome', { status: 'unknown' }, ['dispatch']],
    ['outcome', { status: 'denied' }, ['policy', 'approvals', 'dispatch']],
  ] as const)('takes a %s %j only from %j', (kind, fields, authors) => {
    expect(SERVICES.filter((service) => accepts(adding(held, kind, fields, service).toJSON()))).toEqual(
      authors,
    );
  });

  it.each(['approval', 'issuance', 'renewal', 'revalidation', 'outcome'] as const)(
    "refuses another intent's %s, though the effect is the same",
    (kind) => {
      const twin = aDossier(WORLD, { decision: { intentId: uuid(101) } });
      expect(() => verify(dossierOf(lastOf(held), lastOf(adding(twin, kind))))).toThrow('another dossier');
    },
  );

  const edited = { ...lastOf(held), payload: lastOf(held).payload.replace('require_approval', 'allow') };
  const otherEffect = { fingerprint: digestBytes('other') };

  it.each([
    ['no documents', dossierOf()],
    ['no decision first', dossierOf(lastOf(approved), lastOf(held))],
    [
      'a second decision',
      dossierOf(lastOf(held), signers.policy.sign({ ...held.decision, verdict: 'allow' })),
    ],
    ['an edited verdict', dossierOf(edited)],
    ['an unrecognised verdict', dossierOf(signers.policy.sign({ ...held.decision, verdict: 'maybe' }))],
    ['a swapped intent', { ...held.toJSON(), intent: aSignedIntent({ arguments: { order: 'o-2' } }) }],
    ['an approval of another effect', adding(held, 'approval', otherEffect).toJSON()],
    ['an issuance for another effect', adding(held, 'issuance', otherEffect).toJSON()],
  ])('is refused with %s', (_, dossier) => expect(() => verify(dossier)).toThrow(InvalidInput));

  it('is cleared only when allowed, or held and approved', () => {
    const denied = aDossier({ users: [] });
    const refused = ['rejected', 'expired', 'cancelled'].map((status) =>
      adding(held, 'approval', { status }),
    );
    expect([aDossier().isCleared, approved.isCleared]).toEqual([true, true]);
    expect([held, denied, adding(denied, 'approval'), ...refused].filter((each) => each.isCleared)).toEqual(
      [],
    );
  });

  it('merges a copy of itself without duplicates, and no other', () => {
    const merged = adding(approved, 'renewal').merge(adding(approved, 'issuance'));
    expect(merged.entries.map(({ document }) => document.kind)).toEqual([
      'decision',
      'approval',
      'renewal',
      'issuance',
    ]);
    expect(() => held.merge(aDossier())).toThrow(InvalidInput);
  });
});

describe('a message between stages', () => {
  const result = { body: { id: 1 }, trust: 'untrusted', truncated: false };
  const issued = adding(approved, 'issuance', { sealedDigest: digestBytes('sealed') });
  const ended = adding(issued, 'outcome', { resultDigest: issued.digestOfResult(result) });
  const read = (message: object) => verifyMessage(Buffer.from(JSON.stringify(message)), keyring);

  it('carries what its last document names', () => {
    expect(read({ dossier: issued, sealed: 'sealed' }).sealed).toBe('sealed');
    expect(read({ dossier: ended, result }).result).toEqual(result);
  });

  it.each([
    ['credential', 'swapped', { dossier: issued, sealed: 'other' }],
    ['credential', 'removed', { dossier: issued }],
    ['credential', 'added', { dossier: approved, sealed: 'sealed' }],
    ['credential', 'carried on past dispatch', { dossier: ended, result, sealed: 'sealed' }],
    ['result', 'swapped', { dossier: ended, result: { ...result, body: { id: 2 } } }],
    ['result', 'relabelled', { dossier: ended, result: { ...result, trust: 'trusted' } }],
    ['result', 'removed', { dossier: ended }],
    ['result', 'added', { dossier: approved, result }],
  ])('is refused when the %s is %s', (what, _, message) =>
    expect(() => read(message)).toThrow(`the ${what} is not`),
  );

  it.each([null, Buffer.from('{'), Buffer.from('null'), Buffer.from([0xff])])('is refused as %j', (value) => {
    expect(() => verifyMessage(value, keyring)).toThrow(InvalidInput);
  });
});
