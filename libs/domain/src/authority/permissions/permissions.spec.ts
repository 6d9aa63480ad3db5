import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { firstExcess, firstOutside, firstUncovered, matches, permissionsInForce, liveChainOf } from '#domain';
import {
  aGrant,
  anAgent,
  aSituation,
  aUser,
  may,
  NOW,
  SEEDED,
} from '../../../../../test/support/fixtures.js';

const ALL = [{ scopes: ['a', 'b', 'c', 'orders'], resources: ['order:**', 'user:**'] }];
const orders = (paths) => may(...paths.map((path) => `order:${path}`));
const numbered = (length, pattern) => Array.from({ length }, (_, index) => pattern.replace('N', index));

function inForce(ofGrant, ofUser) {
  const { grant, authority } = aSituation({
    grants: [aGrant({ permissions: ofGrant })],
    users: [aUser({ permissions: ofUser })],
    agents: [anAgent({ permissions: ALL })],
  });
  return permissionsInForce(liveChainOf(grant, authority, NOW));
}

it('a resource needs only one entry, and only one of its patterns', () => {
  expect(
    firstUncovered([...orders(['1']), ...orders(['2', '3'])], 'orders', ['order:1', 'order:3']),
  ).toBeUndefined();
});

it.each([
  [['a'], 'a', true],
  [['a', '*/b', '*'], 'b', true],
  [['a'], '*', false],
  [['*'], '**', false],
  [['**'], 'a/b/**', true],
  [['a/**'], 'a/**', true],
  [['*/**'], '**', false],
  [['*', '*/*', '*/*/*'], '**', false],
  [['*/*/*', '*', '*/*'], '**', false],
  [['*/*/**', '*/*', '*'], '**', true],
  [['*/*/**', '*'], '**', false],
  [['a/*', 'a/*/**'], 'a/**', true],
])('%j hold all of %s: %s', (outer, inner, isHeld) => {
  expect(firstExcess(orders(outer), orders([inner]))).toEqual(
    isHeld ? undefined : { scope: 'orders', pattern: `order:${inner}` },
  );
});

it.each([
  [['a', 'b'], ['b', 'c'], ['b']],
  [['*'], ['b', 'a', 'a/b'], ['a', 'b']],
  [['a/*'], ['*/b'], ['a/b']],
  [['a/*'], ['b/*'], []],
  [['*'], ['**'], ['*']],
  [['*'], ['*/*'], []],
  [['a/**'], ['a'], []],
  [['a/**'], ['*/b/*'], ['a/b/*']],
  [['a/**'], ['*/b/**'], ['a/b/**']],
  [['*/*/**'], ['**'], ['*/*/**']],
  [['a/*', 'b/*'], ['*/c'], ['a/c', 'b/c']],
  [['a/*', 'a/b', 'c/*', 'd'], ['**'], ['a/*', 'c/*', 'd']],
  [
    [`${'a'.repeat(252)}/*`, `${'a'.repeat(253)}/*`],
    [`*/${'b'.repeat(253)}`],
    [`${'a'.repeat(252)}/${'b'.repeat(253)}`],
  ],
])('patterns have in common what both match, whoever holds which (%#)', (one, other, common) => {
  const expected = common.length > 0 ? orders(common) : [];
  expect(inForce(orders(one), orders(other))).toEqual(expected);
  expect(inForce(orders(other), orders(one))).toEqual(expected);
});

it('scopes with the same resources share an entry, in order, and one that the agent lacks is gone', () => {
  const held = [
    { scopes: ['c', 'orders', 'a', 'unheld'], resources: ['order:1'] },
    { scopes: ['c', 'a'], resources: ['user:1'] },
    { scopes: ['b'], resources: ['order:1user:1'] },
  ];
  expect(inForce(held, held)).toEqual([
    { scopes: ['a', 'c'], resources: ['order:1', 'user:1'] },
    { scopes: ['b'], resources: ['order:1user:1'] },
    { scopes: ['orders'], resources: ['order:1'] },
  ]);
});

it('permissions in force are refused beyond 20,000 pairs over all scopes', () => {
  const held = [{ scopes: numbered(201, 'sN'), resources: numbered(100, 'order:N') }];
  // No one holder can have so many, so this chain is made without the schemas.
  const chain = { grant: { permissions: held }, principal: { permissions: held }, links: [] };
  expect(() => permissionsInForce(chain)).toThrow(
    expect.objectContaining({
      code: 'too_large',
      message:
        'The permissions in force come to over 20000 pairs of a scope and a resource. Narrow the grant.',
    }),
  );
});

it('finds the same first resource outside a tree of patterns as outside each of them', () => {
  const named = (...parts) =>
    fc
      .array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 })
      .map((path) => `file:${path.join('/')}`);
  const [patterns, resources] = [
    fc.array(named('a', 'b', '*', '**')),
    fc.array(named('a', 'b'), { minLength: 3 }),
  ];
  fc.assert(
    fc.property(patterns, resources, (held, wanted) => {
      expect(firstOutside(held, wanted)).toBe(
        wanted.find((each) => !held.some((pattern) => matches(pattern, each))),
      );
    }),
    SEEDED,
  );
});
