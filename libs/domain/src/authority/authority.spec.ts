import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { toTime, type AuthorityChange } from '#contracts';
import { Authority } from '#domain';
import {
  aBundle,
  aChange,
  aGrant,
  anAgent,
  aRevocation,
  aUser,
  NOW,
  SEEDED,
  uuid,
} from '../../../../test/support/fixtures.js';

const versions = (kind: string, ...bodies: object[]) =>
  bodies.map((body, index) => aChange(kind, body, { version: index + 1 }));
const thenLifted = (revocation: object) =>
  versions('revocation', revocation, { ...revocation, lifted: true });

const LOG = [
  ...versions('user', aUser(), aUser({ active: false, epoch: 1 }), aUser({ epoch: 1 })),
  ...versions('user', ...['alice', 'bob'].map((owner) => aUser({ id: 'cron', kind: 'service', owner }))),
  ...versions('agent', anAgent(), anAgent({ active: false, epoch: 1 })),
  ...versions('grant', aGrant(), aGrant({ permissions: [] })),
  ...versions('bundle', aBundle(), aBundle({ tools: [] })),
  ...thenLifted(aRevocation('connector', 'shop')),
  ...thenLifted(aRevocation('tool', 'orders.call')),
  ...versions('revocation', aRevocation('tool', 'orders.call')),
];

function fold(changes: AuthorityChange[]): Authority {
  const authority = new Authority();
  for (const change of changes) authority.apply(change);
  return authority;
}

const observed = (authority: Authority) => ({
  alice: authority.user('alice'),
  services: [authority.principalsOf('alice').slice(1), authority.principalsOf('bob').slice(1)],
  agent: authority.agent('bot'),
  grant: authority.grant(uuid(1)),
  bundle: [authority.catalog.version, authority.catalog.tool('orders.call')?.version],
  revoked: [authority.isRevoked('connector', 'shop'), authority.isRevoked('tool', 'orders.call')],
});

describe('Authority', () => {
  it('holds the highest version of each entity, and a revocation until all on its target are lifted', () => {
    expect(observed(fold(LOG))).toEqual({
      alice: aUser({ epoch: 1 }),
      services: [[], ['cron']],
      agent: anAgent({ active: false, epoch: 1 }),
      grant: aGrant({ permissions: [] }),
      bundle: [2, undefined],
      revoked: [false, true],
    });
  });

  it('folds to the same result in any order, with duplicates', () => {
    const deliveries = fc.subarray(LOG, { minLength: 1 }).chain((log) => {
      const thrice = fc.shuffledSubarray([...log, ...log, ...log], { minLength: 3 * log.length });
      return fc.tuple(fc.constant(log), thrice);
    });
    fc.assert(
      fc.property(deliveries, ([log, delivered]) => {
        expect(observed(fold(delivered))).toEqual(observed(fold(log)));
      }),
      SEEDED,
    );
  });

  it('keeps revocations of different kinds apart', () => {
    const authority = fold([aChange('revocation', aRevocation('tool', 'shop'))]);
    expect([authority.isRevoked('tool', 'shop'), authority.isRevoked('connector', 'shop')]).toEqual([
      true,
      false,
    ]);
  });

  it('says whether a change was news', () => {
    const [first, second] = versions('user', aUser(), aUser({ epoch: 1 }));
    const authority = new Authority();
    expect([second, second, first].map((change) => authority.apply(change))).toEqual([true, false, false]);
  });

  it.each([
    ['withdrawal', 'consent'],
    ['disconnection', 'credential'],
  ])('takes a %s as the revocation of a %s, until it is forgotten', (kind, of) => {
    const authority = fold([aChange(kind, aRevocation(of, 'x'), { forgetAt: toTime(NOW) })]);
    expect(authority.isRevoked(of, 'x')).toBe(true);
    authority.forget(NOW);
    expect(authority.isRevoked(of, 'x')).toBe(false);
  });

  it('has a person speak for themselves first, and takes no absent id for a name', () => {
    const services = ['b', 'a'].map((id) => aChange('user', aUser({ id, kind: 'service', owner: 'alice' })));
    const authority = fold([
      ...services,
      aChange('user', aUser()),
      aChange('revocation', aRevocation('session', 'undefined')),
    ]);
    expect(authority.principalsOf('alice')).toEqual(['alice', 'a', 'b']);
    expect(authority.principalsOf('undefined')).toEqual(['undefined']);
    expect(authority.isRevoked('session', undefined)).toBe(false);
  });

  it('forgets only what is due', () => {
    const due = aChange('grant', aGrant(), { forgetAt: toTime(NOW) });
    const authority = fold([due, aChange('user', aUser())]);
    expect(authority.forget(NOW - 1)).toEqual([]);
    expect(authority.forget(NOW)).toEqual([due]);
    expect(observed(authority)).toMatchObject({ grant: undefined, alice: aUser() });
  });
});
