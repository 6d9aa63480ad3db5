import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DelegationRequest, type Permissions } from '#contracts';
import { firstExcess, firstUncovered, matches, liveChainOf, widening, type LiveChain } from '#domain';
import { aGrant, anAgent, aSituation, may, NOW, SEEDED, uuid } from '../../../../test/support/fixtures.js';

// Patterns name only a and b and have at most three segments, so c and a fourth segment stand for all the rest.
const paths = (length: number): string[] =>
  length === 1
    ? ['a', 'b', 'c']
    : paths(length - 1).flatMap((path) => paths(1).map((last) => `${path}/${last}`));
const RESOURCES = [1, 2, 3, 4].flatMap(paths).flatMap((path) => [`order:${path}`, `file:${path}`]);
const SCOPES = ['orders', 'files'];

const asRegExp = (pattern: string) =>
  new RegExp(`^${pattern.replace(/\*\*|\*/g, (stars) => (stars === '*' ? '[^/]+' : '.+'))}$`);

function covered(permissions: Permissions): Set<string> {
  return new Set(
    permissions.flatMap(({ scopes, resources }) =>
      resources
        .map(asRegExp)
        .flatMap((regExp) => RESOURCES.filter((resource) => regExp.test(resource)))
        .flatMap((resource) => scopes.map((scope) => `${scope} ${resource}`)),
    ),
  );
}
const isSubset = (inner: Set<string>, outer: Set<string>) => [...inner].every((each) => outer.has(each));

const pattern = fc
  .tuple(
    fc.constantFrom('order', 'order', 'order', 'file'),
    fc.array(fc.constantFrom('a', 'b', '*', '*'), { maxLength: 2 }),
    fc.constantFrom('a', 'b', '*', '**', '**'),
  )
  .map(([type, head, last]) => `${type}:${[...head, last].join('/')}`);
const permissions = (maxLength: number) =>
  fc.array(
    fc.record({
      scopes: fc.subarray(SCOPES, { minLength: 1 }),
      resources: fc.array(pattern, { minLength: 1, maxLength }),
    }),
    { minLength: 1, maxLength },
  );

function delegating(request: object, ...chain: object[]) {
  const actors = ['bot', 'second', 'third'];
  const grants = chain.map((fields, index) =>
    aGrant({
      ...{ id: uuid(index + 1), parent: index ? uuid(index) : undefined },
      ...{ actor: actors[index], maxDepth: 3 - index, ...fields },
    }),
  );
  const agents = actors.map((id) => anAgent({ id, delegatesTo: [...actors, 'helper'] }));
  const integrations = [{ id: 'helpdesk', delegatesTo: ['billing'] }, { id: 'billing' }, { id: 'crm' }];
  const { grant, authority } = aSituation({ grants, agents, bundle: { integrations } });
  const asked = { agent: 'helper', key: grant.key, permissions: [], maxEffect: 'read', expiresIn: '5m' };
  const live = liveChainOf(grant, authority, NOW) as LiveChain;
  return widening(DelegationRequest.parse({ ...asked, ...request }), live, authority);
}

describe('patterns', () => {
  it.each([
    ['project:a', 'project:a', true],
    ['project:a', 'project:ab', false],
    ['project:a', 'project:a/b', false],
    ['project:a*', 'project:ab', false],
    ['project:a.', 'project:ab', false],
    ['project:*', 'project:a:b', true],
    ['project:*', 'project:a/b', false],
    ['project:*', 'projects:a', false],
    ['project:a/**', 'project:a', false],
    ['project:a/**', 'project:a/b/c', true],
  ])('%s against %s is %s', (held, resource, expected) => {
    expect(matches(held, resource)).toBe(expected);
  });

  it('needs one entry to hold both the scope and the resource', () => {
    const split = [...may('order:1'), { scopes: ['files'], resources: ['order:2'] }];
    expect(firstUncovered(split, 'orders', ['order:1', 'order:2'])).toBe('order:2');
  });

  it('takes an empty list for none', () => {
    for (const empty of [[], may(), [{ scopes: [], resources: ['order:**'] }]])
      expect(firstUncovered(empty, 'orders', ['order:1'])).toBe('order:1');
  });
});

describe('firstExcess', () => {
  it('is exact, against enumeration', () => {
    const seen = { contained: 0, exceeding: 0 };
    fc.assert(
      fc.property(permissions(4), permissions(2), (outer, inner) => {
        const [excess, held] = [firstExcess(outer, inner), covered(outer)];
        expect(excess === undefined).toBe(isSubset(covered(inner), held));
        if (excess)
          expect(isSubset(covered([{ scopes: [excess.scope], resources: [excess.pattern] }]), held)).toBe(
            false,
          );
        seen[excess ? 'exceeding' : 'contained']++;
      }),
      { ...SEEDED, numRuns: 1000 },
    );
    expect(Math.min(seen.contained, seen.exceeding)).toBeGreaterThan(100);
  });

  it('sees that several patterns together can hold one', () => {
    expect(firstExcess(may('order:*', 'order:*/**'), may('order:**'))).toBeUndefined();
    expect(firstExcess(may('order:*', 'order:*/*'), may('order:**'))).toBeDefined();
  });
});

describe('widening', () => {
  it('accepts no child that covers what its parent does not', () => {
    const LEVELS = ['read', 'write', 'high_impact'];
    const AUDIENCES = ['shop', 'bank'];
    const terms = (size: number) =>
      fc.record({
        permissions: permissions(size),
        maxEffect: fc.constantFrom(...LEVELS),
        audiences: fc.option(fc.subarray(AUDIENCES), { nil: undefined, freq: 2 }),
      });
    let accepted = 0;
    fc.assert(
      fc.property(terms(4), terms(1), (parent, child) => {
        if (delegating(child, parent) !== undefined) return;
        accepted++;
        expect(isSubset(covered(child.permissions), covered(parent.permissions))).toBe(true);
        expect(LEVELS.indexOf(child.maxEffect)).toBeLessThanOrEqual(LEVELS.indexOf(parent.maxEffect));
        expect(parent.audiences ?? AUDIENCES).toEqual(expect.arrayContaining(child.audiences ?? []));
      }),
      { ...SEEDED, numRuns: 600 },
    );
    expect(accepted).toBeGreaterThan(50);
  });

  const aud = (amount: string) => ({ limits: { spend: [{ amount, currency: 'AUD' }] } });
  const rate = (calls: number, per: string) => ({ limits: { rate: { calls, per } } });

  const usd = { limits: { spend: [{ amount: '1', currency: 'USD' }] } };

  it.each([
    [
      'permissions: the parent does not hold the scope files on the resource order:1',
      { permissions: [{ scopes: ['files'], resources: ['order:1'] }] },
      [{}],
    ],
    [
      'permissions: the parent does not hold the scope orders on the resource order:*',
      { permissions: may('order:*') },
      [{ permissions: may('order:1') }],
    ],
    ['audiences: the parent does not list bank', { audiences: ['shop', 'bank'] }, [{ audiences: ['shop'] }]],
    ['audiences: the parent does not list bank', { audiences: ['bank'] }, [{ audiences: [] }]],
    ['maxEffect: the parent allows at most read', { maxEffect: 'write' }, [{ maxEffect: 'read' }]],
    ['maxDepth: the parent grant may not be delegated any deeper', {}, [{ maxDepth: 0 }]],
    ['maxDepth: the parent leaves a depth of at most 1', { maxDepth: 2 }, [{ maxDepth: 2 }]],
    ['limits.calls: the parent allows 5', { limits: { calls: 6 } }, [{ limits: { calls: 5 } }]],
    ['limits.calls: the parent allows 5', { limits: { calls: 6 } }, [{ limits: { calls: 5 } }, {}]],
    ['limits.rows: the parent allows 5', { limits: { rows: 6 } }, [{ limits: { rows: 5 } }]],
    ['limits.spend: the parent allows AUD 0.30', aud('0.31'), [aud('0.30')]],
    ['limits.spend: the parent allows USD 0', usd, [aud('100')]],
    ['limits.rate: the parent allows 60 calls per 1m', rate(2, '1s'), [rate(60, '1m')]],
    ...['labels', 'regions', 'environments'].map((list) => [
      `conditions.${list}: the parent does not list b`,
      { conditions: { [list]: ['a', 'b'] } },
      [{ conditions: { [list]: ['a'] } }],
    ]),
    ['agent: bot is already in the chain, which would loop', { agent: 'bot' }, [{}, {}]],
    ['agent: stranger is not in the delegatesTo of bot', { agent: 'stranger' }, [{}]],
    ['integration: crm is not in the delegatesTo of helpdesk', { integration: 'crm' }, [{}]],
    [
      'the schedule: it delegates nothing itself, so start a run of it',
      {},
      [{ schedule: { every: '1h', runFor: '1m' } }],
    ],
  ])('says %s (%#)', (message, request, chain) => {
    expect(delegating(request, ...chain)).toBe(message);
  });

  it('accepts terms that only the parent sets, or only the child, or both alike', () => {
    const limits = { calls: 5, rows: 5, ...usd.limits, ...rate(60, '1m').limits };
    const terms = { limits, audiences: ['shop'], conditions: { regions: ['eu'] }, integration: 'helpdesk' };
    expect([delegating({}, terms), delegating(terms, {}), delegating(terms, terms)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  it("accepts the parent's own terms, one level down", () => {
    const limits = { calls: 5, ...aud('0.30').limits, ...rate(60, '1m').limits };
    const terms = { permissions: may('order:*'), maxEffect: 'write', audiences: ['shop'], limits };
    expect(delegating({ ...terms, maxDepth: 2, integration: 'billing' }, terms)).toBeUndefined();
  });
});
