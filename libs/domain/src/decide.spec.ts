import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { CATEGORIES, MINUTE, toTime } from '#contracts';
import { digestBytes } from '#crypto';
import { assess, decide, overLimit, staleness } from '#domain';
import {
  aGrant,
  anAgent,
  anIntent,
  aRevocation,
  aSituation,
  aUser,
  CONNECTOR,
  derived,
  may,
  NOW,
  REFUND,
  SEEDED,
  uuid,
} from '../../../test/support/fixtures.js';

/** Nearly always the usual value, so that many scenarios get past every check. */
const mostly = <Value>(usual: Value, ...others: Value[]) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 29 }, fc.constantFrom(...others));

/** Each permission set, and which of the orders 1 and 2 it covers. */
const RIGHTS = {
  all: { permissions: may('order:*'), orders: ['1', '2'] },
  first: { permissions: may('order:1', 'order:22'), orders: ['1'] },
  none: { permissions: [], orders: [] },
  otherScope: { permissions: [{ scopes: ['files'], resources: ['order:**'] }], orders: [] },
};
const rights = mostly<keyof typeof RIGHTS>('all', 'first', 'none', 'otherScope');
const identity = fc.record({ active: mostly(true, false), epoch: mostly(0, 1), rights });

const link = fc.record({
  agent: identity,
  rights,
  revoked: mostly(false, true),
  expiresIn: mostly(1, 0, -1),
  maxEffect: mostly('high_impact', 'read', 'write'),
  audiences: fc.oneof(mostly<string[] | undefined>(undefined, []), mostly(['shop'], ['bank'])),
  calls: fc.oneof(mostly<number | undefined>(undefined, 0), fc.constant(1)),
  rate: fc.oneof(mostly<number | undefined>(undefined, 0), fc.constant(1)),
  dollars: fc.option(fc.constantFrom(10, 50), { nil: undefined, freq: 2 }),
});

const CONDITIONS = {
  always: 'true',
  never: 'false',
  second: '"order:2" in resources',
  delegated: 'actor.id != "agent-0"',
  broken: 'task.attributes.region == "eu"',
};

const scenario = fc.record({
  user: identity,
  links: fc.array(link, { minLength: 1, maxLength: 3 }),
  revoked: fc.oneof(mostly('', 'session', 'task'), mostly('', 'tool', 'connector')),
  lifted: fc.boolean(),
  moved: mostly(false, true),
  category: fc.constantFrom(...CATEGORIES, 'read', 'write', 'funds'),
  orders: fc.subarray(['1', '2'], { minLength: 1 }),
  dollars: fc.constantFrom(undefined, 10, 11, 50),
  currency: fc.constantFrom('AUD', 'AUD', 'USD'),
  untrusted: fc.boolean(),
  nonpublic: fc.boolean(),
  rules: fc.array(
    fc.record({
      when: fc.constantFrom('always', 'never', 'never', 'never', 'second', 'delegated', 'broken'),
      then: fc.constantFrom('deny', 'require_approval', 'require_approval'),
      tools: fc.constantFrom(undefined, ['orders.call'], ['other'], []),
    }),
    { maxLength: 3 },
  ),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

/** The design, read naively. Denials come in tiers; within a tier, the design leaves open which one is named. */
function reference(s: Scenario): { verdict: string; codes: string[]; asking?: (string | undefined)[] } {
  const anyLink = (test: (each: Scenario['links'][number]) => unknown) => s.links.some(test);
  const lacks = ({ rights }: { rights: keyof typeof RIGHTS }) =>
    s.orders.some((order) => !(RIGHTS[rights].orders as string[]).includes(order));
  const levels = { read: ['read'], write: ['read', 'write'], high_impact: CATEGORIES } as Record<
    string,
    string[]
  >;
  const truth = { always: true, never: false, second: s.orders.includes('2'), delegated: s.links.length > 1 };
  const rules = s.rules
    .map((rule, index) => ({ ...rule, id: `rule-${index}`, holds: truth[rule.when] }))
    .filter(({ tools }) => tools === undefined || tools.includes('orders.call'));
  const isLifted = s.lifted && ['tool', 'connector'].includes(s.revoked);

  const tiers = [
    {
      principal_inactive: !s.user.active,
      agent_inactive: anyLink(({ agent }) => !agent.active),
      grant_expired: anyLink(({ expiresIn }) => expiresIn <= 0),
      revoked: s.user.epoch > 0 || anyLink((l) => l.revoked || l.agent.epoch > 0) || (s.revoked && !isLifted),
      tool_changed: s.moved,
    },
    {
      outside_authority:
        lacks(s.user) ||
        anyLink((l) => lacks(l) || lacks(l.agent) || !levels[l.maxEffect].includes(s.category)) ||
        anyLink(({ audiences }) => audiences && !audiences.includes('shop')),
    },
    { denied_by_rule: rules.some(({ holds, then }) => holds && then === 'deny') },
    {
      policy_error: rules.some(({ when }) => when === 'broken'),
      limit_exceeded:
        anyLink(({ calls, rate }) => calls === 0 || rate === 0) ||
        (s.category === 'funds' &&
          anyLink(({ dollars }) => dollars && (!s.dollars || s.currency !== 'AUD' || s.dollars > dollars))),
    },
  ];
  for (const tier of tiers) {
    const codes = Object.keys(tier).filter((code) => tier[code]);
    if (codes.length > 0) return { verdict: 'deny', codes };
  }
  const asking = rules.filter(({ holds }) => holds).map(({ id }) => id);
  const floor = s.category === 'write' ? s.untrusted : s.category !== 'read';
  if (asking.length === 0 && !floor) return { verdict: 'allow', codes: ['allowed'] };
  return {
    verdict: 'require_approval',
    codes: ['approval_required'],
    asking: asking.length ? asking : [undefined],
  };
}

function decided(s: Scenario) {
  const held = ({ rights, ...rest }: Scenario['user']) => ({
    ...rest,
    permissions: RIGHTS[rights].permissions,
  });
  const grants = s.links.map((l, index) =>
    aGrant({
      ...{ id: uuid(index + 1), parent: index ? uuid(index) : undefined, task: uuid(9) },
      ...{ actor: `agent-${index}`, maxEffect: l.maxEffect, audiences: l.audiences },
      permissions: RIGHTS[l.rights].permissions,
      expiresAt: toTime(NOW + l.expiresIn),
      limits: {
        calls: l.calls,
        rate: l.rate === undefined ? undefined : { calls: l.rate, per: '1m' },
        spend: l.dollars && [{ amount: String(l.dollars), currency: 'AUD' }],
      },
    }),
  );
  const targets = { session: 'login-1', task: uuid(9), tool: 'orders.call', connector: 'shop' };
  const revocations = [
    ...grants.filter((_, index) => s.links[index].revoked).map(({ id }) => aRevocation('grant', id)),
    ...Object.entries(targets).map(([kind, id]) =>
      aRevocation(kind as never, kind === s.revoked ? id : 'bystander', {
        lifted: s.lifted && ['tool', 'connector'].includes(kind),
      }),
    ),
  ];
  const tool = s.category === 'funds' ? REFUND : { category: s.category };
  const money =
    s.category === 'funds' && s.dollars ? { amount: String(s.dollars), currency: s.currency } : {};
  const situation = aSituation({
    ...{ tool, grants, revocations },
    users: [aUser(held(s.user))],
    agents: s.links.map(({ agent }, index) =>
      anAgent({ id: `agent-${index}`, delegatesTo: [`agent-${index + 1}`], ...held(agent) }),
    ),
    bundle: {
      connectors: [s.moved ? { ...CONNECTOR, baseUrl: 'https://shop.example/v3' } : CONNECTOR],
      rules: s.rules.map((rule, index) => ({ ...rule, id: `rule-${index}`, when: CONDITIONS[rule.when] })),
    },
  });
  const { effect } = derived({ order: s.orders, ...money }, { tool, grants });
  return decide(effect, {
    ...situation,
    exposure: { untrusted: s.untrusted, nonpublic: s.nonpublic, sources: [] },
  });
}

describe('decide', () => {
  it('agrees with a naive reference, on scenarios that reach every code it can give', () => {
    const reached = new Map<string, number>();
    fc.assert(
      fc.property(scenario, (s) => {
        const [ruling, expected] = [decided(s), reference(s)];
        expect(ruling.verdict).toBe(expected.verdict);
        expect(expected.codes).toContain(ruling.reason.code);
        expect(ruling.requirements.map(({ rule }) => rule).sort()).toEqual(expected.asking ?? []);
        const key = `${ruling.verdict} ${ruling.reason.code}`;
        reached.set(key, (reached.get(key) ?? 0) + 1);
      }),
      { ...SEEDED, numRuns: 1500 },
    );
    expect([...reached.keys()].sort()).toEqual([
      'allow allowed',
      'deny agent_inactive',
      'deny denied_by_rule',
      'deny grant_expired',
      'deny limit_exceeded',
      'deny outside_authority',
      'deny policy_error',
      'deny principal_inactive',
      'deny revoked',
      'deny tool_changed',
      'require_approval approval_required',
    ]);
    expect(Math.min(...reached.values())).toBeGreaterThan(10);
  });

  it.each([
    ['principal_inactive', 'an unknown user', { users: [] }],
    ['agent_inactive', 'an unknown agent', { agents: [] }],
    ['revoked', 'a grant whose parent is gone', { grants: [aGrant({ parent: uuid(8) })] }],
    ['revoked', 'an integration that left the bundle', { bundle: { integrations: [] } }],
    ['tool_changed', 'a tool that left the bundle', { bundle: { tools: [] } }],
  ])('gives %s for %s', (code, _, world) => {
    expect(decide(derived().effect, aSituation(world))).toMatchObject({ verdict: 'deny', reason: { code } });
  });
});

describe('rules', () => {
  const ruled = (rule: object, args: object = { amount: '500.01' }) =>
    assess(
      anIntent({ arguments: { order: 'o-1', ...args } }),
      aSituation({ tool: REFUND, bundle: { rules: [{ id: 'guard', then: 'deny', ...rule }] } }),
    );

  it('compares money exactly, and passes on what the rule asks for', () => {
    const rule = {
      when: 'money.currency == "AUD" && money.minor > 50000',
      then: 'require_approval',
      approval: { role: 'finance', count: 2, stepUp: true, expiresIn: '5m' },
    };
    expect(ruled(rule).requirements).toMatchObject([
      { role: 'finance', count: 2, stepUp: true, wait: 5 * MINUTE },
    ]);
    expect(ruled(rule, { amount: '500' }).requirements).toEqual([
      expect.not.objectContaining({ rule: 'guard' }),
    ]);
    expect(ruled(rule, {}).reason.code).toBe('policy_error');
  });

  it.each([
    'args.order == "o-1"',
    'tool.name == "orders.call" && resources == ["order:o-1"]',
    'principal.id == "alice" && actor.id == "bot" && task.purpose.startsWith("Help")',
    'now == timestamp("2030-01-31T10:00:00Z")',
  ])('can read %s', (when) => {
    expect(ruled({ when }).reason.code).toBe('denied_by_rule');
  });

  it('names the rule and the attribute that is missing', () => {
    expect(ruled({ when: 'task.attributes.region == "eu"' }).reason).toEqual({
      code: 'policy_error',
      message: expect.stringMatching(/guard.*region/),
    });
  });

  it.each([
    'args.order',
    'int(args.order) > 1',
    'args[args.order] == 1',
    'args.order > 1',
    'timestamp(args.order) > now',
  ])('denies when %s cannot be evaluated, and quotes no argument', (when) => {
    const { reason } = ruled({ when }, { order: 'private-value' });
    expect(reason.code).toBe('policy_error');
    expect(reason.message).not.toContain('private-value');
  });
});

describe('limits', () => {
  it('charges the whole chain, root first, in exact minor units', () => {
    const limits = { spend: [{ amount: '0.30', currency: 'AUD' }] };
    const grants = [aGrant({ limits }), aGrant({ id: uuid(2), parent: uuid(1), actor: 'helper', limits })];
    const agents = [anAgent({ delegatesTo: ['helper'] }), anAgent({ id: 'helper' })];
    const intent = anIntent({ arguments: { order: '1', amount: '0.2' } });
    const { charges } = assess(intent, aSituation({ tool: REFUND, agents, grants }));
    expect(charges.map(({ budget }) => budget)).toEqual(grants.map(({ id }) => expect.stringContaining(id)));
    expect(overLimit(charges, () => 10n)).toBeUndefined();
    expect(overLimit(charges, () => 11n)?.reason.code).toBe('limit_exceeded');
  });
});

describe('assess', () => {
  it('holds a call to the purpose, version and fingerprint that it names', () => {
    const { effect, fingerprint } = derived();
    const codeOf = (fields) => assess(anIntent(fields), aSituation()).reason.code;
    expect(codeOf({ purpose: effect.purpose, toolVersion: effect.toolVersion, fingerprint })).toBe('allowed');
    expect(codeOf({ fingerprint, arguments: { order: 'o-2' } })).toBe('effect_changed');
  });

  it.each([
    ['unknown_tool', { tool: 'constructor' }],
    ['tool_changed', { toolVersion: digestBytes('other') }],
    ['outside_authority', { purpose: 'Something else' }],
    ['invalid_arguments', { arguments: { order: 'o-1', risk: 'low' } }],
  ])('gives %s', (code, fields) => {
    expect(assess(anIntent(fields), aSituation()).reason.code).toBe(code);
  });

  it('tells a dead grant nothing about the catalog', () => {
    const situation = aSituation({ revocations: [aRevocation('grant', uuid(1))] });
    expect(assess(anIntent({ tool: 'absent' }), situation).reason.code).toBe('revoked');
  });

  it.each([
    [-10 * MINUTE - 1, 'intent_expired'],
    [-10 * MINUTE, undefined],
    [MINUTE, undefined],
    [MINUTE + 1, 'invalid_intent'],
  ])('takes a time %d ms from now as %s', (offset, code) => {
    expect(staleness(toTime(NOW + offset), NOW)?.code).toBe(code);
  });
});
