import { expect, it } from '@jest/globals';
import { describePath } from '#contracts';
import { bundleFaults, findBundleFaults, reviewBundle } from '#domain';
import { aBundle, bundleInput, CONNECTOR, REFUND, toolInput } from '../../../../test/support/fixtures.js';

const closed = { properties: { force: {} }, additionalProperties: false };
const properties = {
  order: {},
  options: closed,
  lines: { items: closed },
  open: { properties: { force: {} } },
};
const PLAIN = toolInput({ arguments: { type: 'object', properties } });
const tools = [
  PLAIN,
  toolInput({ name: 'refund', ...REFUND }),
  toolInput({ name: 'mail', category: 'send', recipients: ['note'] }),
  toolInput({ name: 'pay', category: 'funds', money: 'unknown' }),
];
const rule = (when, names?) => ({ rules: [{ id: 'r', when, tools: names, then: 'deny' }] });
const spend = [{ amount: '1', currency: 'AUD' }];
const limit = (fields) => ({ limits: [{ id: 'cap', each: 'user', per: '1h', spend, ...fields }] });
const connector = (fields) => ({ connectors: [{ ...CONNECTOR, ...fields }] });
const method = (name) => ({ tools: [toolInput({ request: { method: name, path: '/a' } })] });
const auth = { kind: 'client_credentials', issuer: 'http://id.example', clientId: 'writ', secret: 'key' };
const EXTERNAL = 'recipients.exists(r, r.external)';

it.each([
  ['rules[0].when', 'orders.call does not mark recipients', rule(EXTERNAL, ['mail', 'orders.call'])],
  ['rules[0].when', 'no tool marks recipients', { ...rule(EXTERNAL), tools: [PLAIN] }],
  ['rules[0].when', 'pay does not mark a known amount', rule('has(money.minor) && money.minor > 1', ['pay'])],
  ['rules[0].when', 'the argument "froce"', rule('has(args.froce)')],
  ['rules[0].when', 'the argument "froce"', rule('"froce" in args')],
  ['rules[0].when', 'the argument "options.froce"', rule('has(args.options.froce)', ['orders.call'])],
  ['rules[0].when', 'the argument "lines[].froce"', rule('args.lines.exists(l, has(l.froce))')],
  ['rules[0].when', 'the argument "lines[].froce"', rule('has(args.lines[0].froce)')],
  ['rules[0].when', 'no field "vai"', rule('recipients.filter(r, r.external).exists(r, has(r.vai))')],
  [
    'rules[0].when',
    'mail does not mark a known',
    rule('has(money.minor) ? money.minor > 1 : false', ['mail']),
  ],
  ['rules[0].when', 'pay does not mark recipients', rule(`tool.name == "pay" && ${EXTERNAL}`)],
  ['rules[0].when', 'no tool "refnud"', rule('tool.name in ["pay", "refnud"]')],
  ['rules[0].when', 'no field "minr"', rule('has(money.minr)')],
  ['rules[0].when', 'always in lower case', rule('recipients.exists(r, r.domain == "Rival.example")')],
  ['rules[0].when', 'always in capitals', rule('money.currency == "aud"')],
  ['rules[0].when', 'is never "fund"', rule('tool.category == "fund"')],
  ['limits[0].tools', 'mail marks no money', limit({ tools: ['refund', 'mail'] })],
  ['limits[0].tools', 'never counts refund', limit({ tools: ['refund'], categories: ['send'] })],
  ['limits[0].spend', 'never limits anything', limit({ categories: ['send'] })],
  ['tools[0].category', 'make it delete', method('delete')],
  ['tools[0].category', 'make it write', method('PUT')],
  ['tools[0].category', 'make it write', method('PATCH')],
  [
    'tools[0].normalize.case',
    'no argument "x"',
    { tools: [toolInput({ normalize: { case: { x: 'keep' } } })] },
  ],
  ['connectors[0].baseUrl', 'plain http', connector({ baseUrl: 'HTTP://shop.example' })],
  ['connectors[0].auth.issuer', 'plain http', connector({ auth })],
  ['webhooks[0].url', 'plain http', { webhooks: [{ url: 'http://chat.example' }] }],
])('%s is refused with %s (%#), and is found in a stored bundle', async (place, words, fields) => {
  const bundle = aBundle({ tools, ...fields });
  const faults = [...bundleFaults(bundle)];
  expect(faults.map(({ path, message }) => [describePath(path), message])).toEqual([
    [place, expect.stringContaining(words)],
  ]);
  expect(await findBundleFaults(bundle, { withSchemas: false })).toEqual(faults);
});

it.each([
  rule(EXTERNAL),
  rule('has(args.options.force)', ['orders.call', 'mail']),
  rule('!has(money.minor) || money.minor > 1', ['refund', 'pay']),
  rule('has(money.minor) ? money.minor > 1 : true', ['refund', 'pay']),
  rule(`tool.name == "mail" && ${EXTERNAL}`),
  rule(`tool.name == "pay" || ${EXTERNAL}`),
  rule('tool.name == task.purpose && args.lines.filter(l, has(l.force)).all(l, l.force)'),
  rule('recipients.map(r, r.external, {"a": r.via}).exists(r, has(r.a))'),
  limit({}),
  limit({ categories: ['funds'] }),
  method('POST'),
  connector({ baseUrl: 'http://shop.example', networks: ['10.0.0.0/8'], auth }),
])('a guard that can fire is sound: %j', (fields) =>
  expect(reviewBundle(bundleInput({ tools, ...fields }))).toEqual([]),
);

it.each([
  limit({ tools: ['pay'] }),
  rule('has(args.open.froce)'),
  { ...rule(EXTERNAL), tools: [...tools, toolInput({ name: 'chat', category: 'send' })] },
])('one that may not be meant is a warning (%#)', (fields) =>
  expect(reviewBundle(bundleInput({ tools, ...fields }))).toMatchObject([{ isWarning: true }]),
);

it.each([[['a']], [undefined]])('a sound rule for %s is checked again when its tool changes', (names) => {
  const having = (properties) =>
    aBundle({
      tools: [toolInput({ name: 'a', arguments: { properties: { order: {}, ...properties } } })],
      rules: [{ id: 'r', tools: names, when: 'args.force == true', then: 'deny' }],
    });
  expect([...bundleFaults(having({ force: {} }))]).toEqual([]);
  for (let round = 0; round < 2; round++) expect([...bundleFaults(having({}))]).toHaveLength(1);
});
