import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Consent, HOUR, toTime } from '#contracts';
import { subjectOfConsent } from '#contracts/statements';
import {
  answers,
  assertCanHold,
  consentsFor,
  everyResourceOf,
  missedConsentsFor,
  UNEXPOSED,
  versionUnder,
} from '#domain';
import {
  aChange,
  anAuthority,
  aRequirement,
  derived,
  NOW,
  SEEDED,
  uuid,
} from '../../../../test/support/fixtures.js';

const TOOL = {
  category: 'write',
  money: { amount: 'amount', currency: 'currency' },
  arguments: {
    type: 'object',
    additionalProperties: false,
    properties: {
      order: { type: 'string' },
      amount: { type: 'string' },
      currency: { default: 'AUD' },
      count: { type: 'integer' },
      state: { enum: ['open', 'closed'] },
      tags: { type: 'array' },
      text: { type: 'string' },
      labels: { type: 'object' },
    },
  },
};
const definition = anAuthority({ tool: TOOL }).catalog.tool('orders.call').definition;
const target = (origin, kind = 'account') => ({ argument: 'order', kind, origin });
const GROUNDED = { targets: [target('request'), target('vouched')], linksGrounded: true };
const EXPOSED = { ...UNEXPOSED, untrusted: true };

function setUp(terms, { args = {}, category = 'write', ...evidence } = {}) {
  const tool = { ...TOOL, category };
  const { effect } = derived({ order: 'o-1', amount: '5', ...args }, { tool });
  const consent = Consent.parse({
    ...{ id: uuid(9), kind: 'standing', principal: 'alice', holder: 'bot', givenBy: 'alice', limits: {} },
    tools: [{ name: effect.tool, version: versionUnder(terms, effect.toolVersion) }],
    resources: everyResourceOf([definition]),
    authentication: { methods: [], mfa: false },
    epochs: { giver: 0, agent: 0 },
    ...{ createdAt: toTime(NOW), expiresAt: toTime(NOW + HOUR), ...terms },
  });
  const authority = anAuthority({ tool });
  authority.apply(aChange('consent', consent));
  return { consent, effect, occasion: { authority, now: NOW, exposure: EXPOSED, ...evidence } };
}

function missOf(terms, call?) {
  const { consent, effect, occasion } = setUp(terms, call);
  const [missed] = missedConsentsFor([aRequirement()], effect, occasion);
  expect(answers(consent, [aRequirement()], effect, occasion)).toBe(!missed);
  return missed?.miss;
}

describe('a grounded consent', () => {
  it.each([
    [undefined, GROUNDED],
    ['no_target', {}],
    ['no_target', { targets: [], linksGrounded: true }],
    ['target', { ...GROUNDED, targets: [target('request'), target('untrusted_text')] }],
    ['target', { ...GROUNDED, targets: [target('unseen')] }],
    ['link', { ...GROUNDED, linksGrounded: false }],
    ['link', { targets: GROUNDED.targets }],
    ['delete', { ...GROUNDED, category: 'delete' }],
  ])('misses for %s', (miss, call) => {
    expect(missOf({ grounded: true }, call)).toBe(miss);
    expect(missOf({ grounded: false }, call)).toBeUndefined();
  });

  it('is no more a way to an ungrounded address than any other consent', () => {
    const read = { category: 'read', targets: [target('untrusted_text', 'url')], linksGrounded: true };
    for (const terms of [{}, { grounded: true }, { when: 'true' }]) expect(missOf(terms, read)).toBe('url');
    expect(missOf({}, { ...read, exposure: UNEXPOSED })).toBeUndefined();
  });

  it.each([{ grounded: true }, { when: 'args.order == "o-1"' }])(
    'answers nothing, and has another signature, once %j is dropped',
    async (terms) => {
      const { consent, effect, occasion } = setUp(terms, GROUNDED);
      const dropped = { ...consent, grounded: undefined, when: undefined };
      expect([consent, dropped].map((each) => answers(each, [aRequirement()], effect, occasion))).toEqual([
        true,
        false,
      ]);
      expect(consent.tools[0].version).not.toBe(effect.toolVersion);
      expect(await subjectOfConsent(dropped)).not.toEqual(await subjectOfConsent(consent));
    },
  );
});

describe('a condition', () => {
  const many = Array.from({ length: 1000 }, (_, index) => `t${index}`);
  it.each([
    [undefined, 'args.count < 3 && money.minor == 500', { count: 2 }],
    [undefined, 'args.tags.all(tag, tag.startsWith("t"))', { tags: many }],
    [undefined, 'args.text.contains("x")', { text: 'x'.repeat(200_000) }],
    [undefined, 'args.order == "o-1" && args.labels.x == false', { labels: { x: false } }],
    ['condition', 'args.count < 3', { count: 3 }],
    ['unevaluable', 'args.count < 3', {}],
    ['unevaluable', '!(args.count < 3)', {}],
    ['unevaluable', 'args.order', {}],
    ['unevaluable', 'args.tags.all(a, args.tags.all(b, true))', { tags: many }],
    ['unevaluable', 'args.tags.all(a, a in args.tags)', { tags: many }],
    ['unevaluable', 'args.text.matches("x{500}y")', { text: 'x'.repeat(100_000) }],
    [undefined, 'args.text.replace("-", "").matches(args.tags[0])', { text: 'a-b', tags: ['^ab$'] }],
    ['unevaluable', 'args.text.contains(args.tags[0])', { text: 'x'.repeat(9000), tags: ['x'.repeat(3000)] }],
    ['unevaluable', '!(double(args.text) > 100.0)', { text: '1,000' }],
    ['unevaluable', 'double(args.text) < 100.0', { text: '' }],
    ['unevaluable', 'int(args.text) < 100', { text: ' ' }],
    ['unevaluable', 'uint(args.text) < 100u', { text: '0x10' }],
    [undefined, 'double(args.text) == -25.0', { text: '-2.5e1' }],
    [undefined, 'int(args.text) == 25 && uint(args.text) == 25u', { text: '025' }],
    ['unevaluable', 'int(args.text) > 0', { text: '9223372036854775808' }],
    [undefined, 'args.labels.map(key, key) == ["a", "b"]', { labels: { b: 1, a: 2 } }],
  ])('gives %s for %s', (miss, when, args) => {
    assertCanHold(when === 'args.order' ? undefined : when, [definition]);
    expect(missOf({ when }, { args })).toBe(miss);
  });

  it('shares a budget with the other consents, and one that answers among them answers alone', () => {
    const call = { args: { text: 'x'.repeat(200_000) } };
    const { consent, effect, occasion } = setUp({ when: '!args.text.contains("y")' }, call);
    for (let index = 100; index < 200; index++)
      occasion.authority.apply(aChange('consent', { ...consent, id: uuid(index) }));
    const answering = consentsFor([aRequirement()], effect, occasion);
    expect(answering).toHaveLength(39);
    expect(answering.every((each) => answers(each, [aRequirement()], effect, occasion))).toBe(true);
  });

  it('does not hold of the recipients of a send, if they are not known', () => {
    const when = 'recipients.all(r, !r.external)';
    expect(missOf({ when }, { category: 'send' })).toBe('unevaluable');
    expect(missOf({ when }, { category: 'write' })).toBeUndefined();
  });

  it.each([
    ['args.order ==', 'not CEL'],
    ['args.oder == "o-1"', 'has the argument "oder"'],
    ['task.purpose == ""', 'there is no variable "task"; there are args, money, recipients'],
    ['recipients.all(r, !r.external)', 'no tool marks recipients'],
    ['money.currency == "aud"', 'always in capitals'],
    ['args.order != "o-1"', 'whether letter case counts'],
    ['args.order.startsWith("prod") == false', 'whether letter case counts'],
    ['[args.order].filter(each, each == "o-1").size() == 0', 'whether letter case counts'],
    [`args.text == '"' || args.order != "o-1"`, 'whether letter case counts'],
    ['false', 'never be true'],
    ['1 > 2', 'never be true'],
    ['args.order', 'never be true'],
    ['args.count == "1"', 'never be true'],
    ['args.count > 1 && args.count < 2', 'never be true'],
    ['args.state == "opened"', 'never be true'],
    ['args.text == "a" && args.text == "b"', 'never be true'],
    ['money.amount < 100', 'compare money.minor'],
    ['args.order.split("prod") == [args.order] && args.order.startsWith("o")', 'whether letter case counts'],
    ['[1,2,3,4,5,6,7,8,9].all(a, '.repeat(6) + 'true' + ')'.repeat(6), 'more than 1,000,000 steps'],
    [`[b"${'x'.repeat(800)}"]${'.map(x, x + x)'.repeat(9)}.size() == 1`, 'more than 1,000,000 steps'],
    ['['.repeat(14) + 'args.labels' + '].all(x, x.a && x.b)'.repeat(14), 'too intricate'],
    [`[args.labels]${'.map(x, [x.a, x.b, x.c])'.repeat(9)} == []`, 'too intricate'],
  ])('refuses %s', (when, words) => {
    expect(() => assertCanHold(when, [definition])).toThrow(words);
  });

  it('is never refused if some call meets it', () => {
    const operator = fc.constantFrom('==', '!=', '<', '<=', '>', '>=');
    const [number, text] = [fc.integer({ min: 0, max: 4 }), fc.constantFrom('', 'a', 'ab', 'b')];
    const comparison = fc.oneof(
      fc.tuple(operator, number).map(([op, value]) => `args.count ${op} ${value}`),
      fc.tuple(operator, text).map(([op, value]) => `"${value}" ${op} args.text`),
    );
    fc.assert(
      fc.property(
        fc.array(comparison, { minLength: 1, maxLength: 3 }),
        number,
        text,
        (parts, count, text) => {
          const when = parts.join(' && ');
          if (missOf({ when }, { args: { count, text } }) === undefined) assertCanHold(when, [definition]);
        },
      ),
      SEEDED,
    );
  });
});
