import { describe, expect, it } from '@jest/globals';
import { MINUTE, NO_RECORD } from '#contracts';
import { assess, strictest } from '#domain';
import { aGrant, anAgent, anIntent, aSituation, aUser, uuid } from '../../../../test/support/fixtures.js';

function ruling(rules, { args = {}, world = {}, more = {} } = {}) {
  const bundle = { rules: rules.map((rule, index) => ({ id: `r${index}`, then: 'deny', ...rule })) };
  return assess(anIntent({ arguments: { order: 'o-1', ...args } }), {
    ...aSituation({ bundle, ...world }),
    ...more,
  });
}

describe('a rule', () => {
  it.each([
    [undefined, 'The rule r0 denies this call.'],
    ['Not on Fridays.', 'The rule r0 denies this call. Not on Fridays.'],
  ])('denies with its message, %s', (message, told) => {
    expect(ruling([{ message }])).toMatchObject({
      reason: { code: 'denied_by_rule', message: told },
      decidedBy: { layer: 'rule', name: 'r0' },
    });
  });

  it('applies to the tools that it lists, once each, and only if it holds', () => {
    const asks = { then: 'require_approval', message: 'Ask.', approval: {} };
    const rules = [
      { tools: [] },
      { tools: ['other'] },
      { when: 'false' },
      { ...asks, when: 'false' },
      { ...asks, tools: ['orders.call', 'orders.call'] },
    ];
    expect(ruling(rules).requirements).toEqual([
      { rule: 'r4', message: 'Ask.', count: 1, stepUp: false, wait: 15 * MINUTE },
    ]);
  });

  it('that denies wins over one that is broken, and of two broken ones the first is named', () => {
    expect(ruling([{ when: '1' }, {}]).reason.code).toBe('denied_by_rule');
    expect(ruling([{ when: '1' }, { when: '2' }]).decidedBy).toEqual({ layer: 'rule', name: 'r0' });
  });

  it('obliges along with the others that hold', () => {
    const oblige = (obligations, when = 'true') => ({ then: 'oblige', obligations, when });
    const { verdict, obligations } = ruling([
      oblige({ maxRows: 5 }),
      oblige({ redact: ['a'] }),
      oblige({ maxRows: 1 }, 'false'),
    ]);
    expect([verdict, obligations]).toEqual(['allow', { maxRows: 5, redact: ['a'] }]);
  });

  it.each([
    ['args.order', 'it gives neither true nor false'],
    ['args.size > 1', 'it reads "size", which is missing'],
    ['args[args.order] == 1', 'it reads a missing key'],
    ['int(args.order) > 1', 'a value does not suit an operation'],
    ['args.order > 1', "found no matching overload for '_>_' applied to '(string, int)'"],
  ])('says why %s cannot be evaluated', (when, fault) => {
    expect(ruling([{ when }]).reason.message).toBe(
      `The rule r0 cannot be evaluated: ${fault}. Tell a policy administrator.`,
    );
  });

  it.each(['no such key: int', 'unbound function'])(
    'quotes no argument that reads like the fault "%s"',
    (order) => {
      expect(ruling([{ when: 'int(args.order) > 1' }], { args: { order } }).reason.message).toContain(
        ': a value does not suit an operation.',
      );
    },
  );
});

describe('a condition reads', () => {
  const holds = (when, setting?) => ruling([{ when }], setting).reason.code === 'denied_by_rule';

  it.each([
    'principal.risk == "low" && actor.risk == "low" && risk == "low"',
    'actor.depth == 0 && actor.owner == "alice"',
    'recipients == [] && !has(money.minor)',
    '!task.exposure.untrusted && !task.exposure.nonpublic',
  ])('by default %s', (when) => expect(holds(when)).toBe(true));

  it('lists and objects in arguments as plain data', () => {
    const args = { note: [{ $typeName: 'google.protobuf.Timestamp', n: 2 }] };
    expect(holds('args.note.exists(each, each.n == 2.0)', { args })).toBe(true);
  });

  it('the acting agent, at its depth within the task', () => {
    const world = {
      users: [aUser({ risk: 'medium' })],
      agents: [anAgent({ delegatesTo: ['helper'] }), anAgent({ id: 'helper', owner: 'bob', risk: 'medium' })],
      grants: [
        aGrant({ schedule: { every: '1h', runFor: '1h' } }),
        aGrant({ id: uuid(2), parent: uuid(1), task: uuid(2) }),
        aGrant({ id: uuid(3), parent: uuid(2), task: uuid(2), actor: 'helper' }),
      ],
    };
    const more = { trackRecord: { ...NO_RECORD, failed: 3 } };
    const when =
      '[actor.depth, actor.owner, actor.risk, principal.risk, actor.record.failed] == [1, "bob", "medium", "medium", 3]';
    expect(holds(when, { world, more })).toBe(true);
  });
});

it('obligations that nobody sets are absent, and the least of each holds in any order', () => {
  expect(strictest([{}, {}])).toStrictEqual({});
  const all = [
    { maxRows: 9, deadline: '90s' },
    { maxRows: 10, deadline: '2m' },
  ];
  for (const each of [all, all.toReversed()]) expect(strictest(each)).toEqual(all[0]);
});

describe('the budget of steps', () => {
  const ids = Array.from({ length: 3000 }, (_, index) => index);
  const costly = { when: 'args.ids.exists(a, args.ids.filter(b, b == a).size() > 1)' };
  const onePass = { when: 'args.ids.exists(id, id < 0)' };
  const under = (rules, tool = {}) =>
    assess(
      anIntent({ arguments: { order: 'o-1', ids } }),
      aSituation({
        tool: { arguments: { additionalProperties: true }, ...tool },
        bundle: { rules: rules.map((rule, index) => ({ id: `r${index}`, then: 'deny', ...rule })) },
      }),
    );

  it('denies by the rule that passes its own', () => {
    expect(under([onePass, costly])).toMatchObject({
      reason: { code: 'policy_error', message: expect.stringMatching(/r1 .* more than 1,000,000 steps/) },
      decidedBy: { layer: 'rule', name: 'r1' },
    });
  });

  it("is shared by a decision's risk levels and rules", () => {
    const passes = (count) => Array.from({ length: count }, () => onePass);
    const risk = passes(20).map((each) => ({ ...each, level: 'high' }));
    expect(under(passes(20)).verdict).toBe('allow');
    expect(under(passes(20), { risk }).reason.message).toContain('more than 2,000,000 steps');
  });

  it('is not spent by observed rules', () => {
    const observed = { ...costly, mode: 'observe' };
    expect(under([observed, observed, observed, onePass]).verdict).toBe('allow');
  });

  it('has room for 10,000 small rules', () => {
    expect(under(Array.from({ length: 10_000 }, () => ({ when: 'args.order == "x"' }))).verdict).toBe(
      'allow',
    );
  });
});
