import { describe, expect, it } from '@jest/globals';
import { describePath } from '#contracts';
import { bundleFaults, factsOf, reviewBundle, liveChainOf } from '#domain';
import {
  aBundle,
  aSituation,
  bundleInput,
  derived,
  REFUND,
  toolInput,
} from '../../../../test/support/fixtures.js';
import { FACT_SHAPES } from './fact-shapes.js';

const MARKED = { ...REFUND, recipients: ['order'], normalize: { case: { order: 'keep' } } };
const fieldsWith = (when, tool = MARKED) => ({
  tools: [toolInput(tool)],
  rules: [{ id: 'r', when, then: 'deny' }],
});
const review = (when, tool?) => reviewBundle(bundleInput(fieldsWith(when, tool)));
const refusals = (when) => [...bundleFaults(aBundle(fieldsWith(when)))];

describe('a condition', () => {
  it.each([
    'money.minor > 1 && args.order == "x" && args["amount"].size() > 1',
    'recipients.exists(r, r.external && r.domain.endsWith(".example")) || recipients[0].via == ""',
    'resources.all(tool, tool.startsWith("order:")) && [args].exists(args, args.other)',
    'resources.map(r, {"a": r}).filter(m, m.a != "").size() == 1',
    'has(task.attributes.region) && task.attributes.region.code == "eu"',
    '"region" in task.attributes && task.attributes["region"] == "eu"',
    'type(args.order) == string && type(now) == google.protobuf.Timestamp && type(1) != null_type',
    'now.getHours("Australia/Sydney") > 9 && now - timestamp("2030-01-01T00:00:00Z") > duration("1h")',
    'strings.quote(tool.name).lowerAscii().matches("a") ? !(-1 in [1]) : risk == "high"',
    'actor.record.rejected > 2 && task.exposure.untrusted && "a" in principal.roles && tool[args.order] == 1',
  ])('is sound: %s', (when) => expect(review(when)).toEqual([]));

  it.each([
    ['true && mony.minor > 1', 'mony', 'no variable "mony"'],
    ['money.minr > 1', 'minr', 'money has no field "minr"'],
    ['actor.record["rejcted"] > 1', 'rejcted', 'actor.record has no field'],
    ['recipients.exists(r, r.extrnal)', 'extrnal', 'r has no field'],
    ['resources.exists(r, true) && r == ""', 'r == ', 'no variable "r"'],
    ['tool.name.length > 1', 'length', 'tool.name has no field'],
    ['tool.name.startWith("a")', 'startWith', 'no function "startWith"'],
    ['startsWith(tool.name, "a")', 'startsWith', 'is called as _.startsWith(_)'],
    ['args.ordr == 1', 'ordr', 'has the argument "ordr"'],
    ['has(tool.later)', 'later', 'tool has no field'],
    ['true &&\n  1 = 1', '= 1', 'not CEL'],
  ])('is refused: %s', (when, at, message) => {
    const [fault, ...others] = refusals(when);
    expect([fault.message, when.slice(fault.within), others]).toEqual([
      expect.stringContaining(message),
      expect.stringMatching(`^${at}`),
      [],
    ]);
  });

  it.each(['task.attributes.region == "eu"'])('is applied, with a warning: %s', (when) => {
    expect(refusals(when)).toEqual([]);
    expect(review(when)).toMatchObject([{ isWarning: true }]);
  });

  it('may read any argument of an open schema, and those of its branches', () => {
    expect(review('args.any', { arguments: { additionalProperties: true } })).toEqual([]);
    const composed = {
      arguments: { allOf: [{ $ref: '#/$defs/a' }], $defs: { a: { properties: { order: {} } } } },
    };
    expect(review('args.order', composed)).toEqual([]);
    expect(review('args.any', composed)).toHaveLength(1);
  });

  it('of a risk level cannot read the risk', () => {
    expect(review('true', { risk: [{ level: 'high', when: 'risk == "low"' }] })).toMatchObject([
      { path: ['tools', 0, 'risk', 0, 'when'] },
    ]);
  });
});

describe('a fault', () => {
  const fault = (within, message) => ({ within, message, isWarning: false });
  const warning = (within, message) => ({ within, message, isWarning: true });
  const noAttribute = (name) =>
    `a task without the attribute "${name}" gets policy_error; test for it with has()`;
  const NO_VARIABLE =
    'there is no variable "x"; there are args, money, recipients, tool, resources, principal, actor, task, now, risk';
  const NO_ARGUMENT = expect.stringContaining('no tool that this applies to has the argument "x"');
  const NO_FIELD = 'money has no field "x"; it has amount, currency, minor';

  it.each([
    ['x', fault(0, NO_VARIABLE)],
    ['[x] == []', fault(1, NO_VARIABLE)],
    ['{x: 1} == {}', fault(1, NO_VARIABLE)],
    ['{1: x} == {}', fault(4, NO_VARIABLE)],
    ['x.size() > 1', fault(0, NO_VARIABLE)],
    ['money.x', fault(6, NO_FIELD)],
    ['has(money.x)', fault(10, NO_FIELD)],
    ['"x" in money && money.x', fault(22, NO_FIELD)],
    ['"x" == money && money.x', fault(22, NO_FIELD)],
    ['money["minor"].x', fault(15, 'money.minor has no field "x"')],
    ['risk.x', fault(5, 'risk has no field "x"')],
    ['resources[0].x', fault(13, 'this value has no field "x"')],
    ['principal.roles[0].x', fault(19, 'this value has no field "x"')],
    ['size(1, 2)', fault(0, '"size" is called as size(_) or _.size()')],
    ['"a".contains()', fault(4, '"contains" is called as _.contains(_)')],
    ['"a".replace()', fault(4, '"replace" is called as _.replace(_, _) or _.replace(_, _, _)')],
    ['args.x', fault(5, NO_ARGUMENT)],
    ['has(args.x)', fault(9, NO_ARGUMENT)],
    ['has(task.attributes.ab) && task.attributes.a', warning(43, noAttribute('a'))],
  ])('in %s says where and what', (when, fault) => expect(review(when)).toMatchObject([fault]));

  it.each([
    'has(task.attributes.a.b) && has(task.attributes.c) && task.attributes.a == 1',
    'tool[args.order].x && [1][0].x && {"a": 1}.a.x && size("a").x && (1 + 1).x && now.x',
    'resources.map(r, r).x && [1].all(n, n.x) && tool.all(key, key.x) && type.x',
    '[1].all(task, task.attributes.x)',
  ])('is not made of what is tested for, or cannot be known: %s', (when) => expect(review(when)).toEqual([]));

  it('is not made of the arguments of a rule for no tool', () => {
    expect(reviewBundle({ rules: [{ id: 'r', when: 'args.x', then: 'deny' }] })).toEqual([]);
  });

  it('of syntax is placed by offset, in place of a line and a column', () => {
    const when = `${'true &&\n'.repeat(10)}true && true && 1 = 1`;
    expect(review(when)).toMatchObject([fault(when.indexOf('='), expect.stringMatching(/^not CEL: found /))]);
  });
});

it('the known facts are those that a decision gives', () => {
  const world = { tool: { ...REFUND, recipients: ['to'], arguments: { additionalProperties: true } } };
  const situation = aSituation(world);
  const { effect } = derived({ order: 'o-1', amount: '1', currency: 'AUD', to: 'a@b.example' }, world);
  const facts = factsOf(effect, liveChainOf(situation.grant, situation.authority, situation.now), situation);

  function compare(shape, value) {
    if (shape.items) for (const item of value) compare(shape.items, item);
    if (!shape.fields) return;
    const members = Symbol.iterator in value ? Object.fromEntries(value) : value;
    expect([...shape.fields.keys()].sort()).toEqual(Object.keys(members).sort());
    for (const [name, inner] of shape.fields) compare(inner, members[name]);
  }
  compare({ fields: FACT_SHAPES }, facts);
});

it('a fault of shape hides no other, and invents none', () => {
  const written = bundleInput({
    tools: [toolInput({ category: 'reed' }), 7],
    rules: [{ id: 'r', tools: ['orders.call'], when: 'args.x && mony', then: 'allow' }],
  });
  expect(reviewBundle(written).map(({ path }) => describePath(path))).toEqual([
    'tools[0].category',
    'tools[1]',
    'rules[0].then',
    'rules[0].when',
  ]);
});
