import { expect, it } from '@jest/globals';
import { Bundle } from '#contracts';
import { Catalog, deriveEffect } from '#domain';
import { aBundle, toolInput } from '../../../../test/support/fixtures.js';

const PIN = `sha256:${'0'.repeat(64)}`;
const BASIC = { kind: 'basic', secret: 'login' };
const PRIVATE = { networks: ['10.0.0.0/8'] };

/** For each way to describe a call: a connector and a tool that leave out whatever has a default. */
const CALLS = {
  request: [
    { kind: 'http', baseUrl: 'https://shop.example/v1', auth: { kind: 'bearer', secret: 'key' } },
    {
      request: { method: 'post', path: '/notes', redirects: {} },
      idempotency: { header: 'Idempotency-Key', lookup: '/by-key/{key}' },
    },
  ],
  credential: [{ kind: 'http', baseUrl: 'https://shop.example', auth: { kind: 'writ' } }, { credential: {} }],
  mcp: [{ kind: 'mcp', baseUrl: 'stdio://notes' }, { mcp: { name: 'note', pin: PIN } }],
  mail: [
    { kind: 'smtp', baseUrl: 'smtp://mail.example', auth: BASIC, ...PRIVATE },
    { recipients: ['to'], mail: { from: 'Help@Shop.example', to: 'to', subject: 'Hi', text: 'Hello' } },
  ],
  query: [
    { kind: 'postgres', baseUrl: 'postgres://db.example/shop', auth: BASIC, tls: { certificate: 'client' } },
    { query: { sql: 'select $1, $2', parameters: ['to', { writ: 'user' }] } },
  ],
};

function effectOf(field) {
  const [connector, call] = CALLS[field];
  const tool = { name: 'shop.call', connector: 'shop', category: 'send', scope: 'notes', ...call };
  const tools = [{ ...tool, arguments: { type: 'object', properties: { to: { type: 'string' } } } }];
  const catalog = new Catalog(Bundle.parse({ connectors: [{ id: 'shop', ...connector }], tools }), 1);
  const grant = { tenant: 'acme', principal: 'alice', actor: 'bot', task: 'task', purpose: 'Help' };
  const authority = { catalog, group: () => undefined };
  return deriveEffect(catalog.tool('shop.call'), { to: 'Ann@example.com' }, grant, authority);
}

// A fingerprint covers the tool's version, and stored consents and approvals name both. So a new default in a schema
// would stop them after an upgrade. These values come from a released build: never update them to match the code.
it.each([
  ['request', 'sha256:3ac75dc5c2372f5cfacdf24f3551b54872502511d4b64243875c36b20a1f6eaf'],
  ['credential', 'sha256:87141e3f7c2826baedad45e5ba965d3bd492c76494a83b299f6ef3e30ab1550a'],
  ['mcp', 'sha256:a6fd20d8a0cc2070e219f1e6e3d15412441d53475d9151ad53f47bb0bb2cc0af'],
  ['mail', 'sha256:932afb89d54027dc46e2ed646e22061b39d80afaa8223a03e9cac5f2a6939f7f'],
  ['query', 'sha256:c13642d43d870a76f9cf1e54e3f3d85e01285fc0a3e0ed7a094a81e627fd7e0e'],
])('a tool with %s keeps the version and the fingerprint that a release gave it', (field, fingerprint) => {
  expect(effectOf(field).fingerprint).toBe(fingerprint);
});

it('compiles again only what a new bundle has changed', async () => {
  const rules = (...conditions) => conditions.map((when, index) => ({ id: `r${index}`, when, then: 'deny' }));
  const before = new Catalog(aBundle({ rules: rules('1 > 2', '2 > 3') }), 1);
  await before.prepare('orders.call');
  const after = new Catalog(aBundle({ rules: rules('3 > 4', '1 > 2') }), 2, before);
  expect(after.rulesFor('orders.call').map(({ isCompiled }) => isCompiled)).toEqual([false, true]);
});

it('checks arguments against the new schema, and not the one that it has compiled', () => {
  const having = (type) =>
    aBundle({ tools: [toolInput({ arguments: { properties: { order: { type } } } })] });
  const before = new Catalog(having('string'), 1);
  before.tool('orders.call').checkArguments({ order: 'a' });
  const after = new Catalog(having('integer'), 2, before);
  expect(() => after.tool('orders.call').checkArguments({ order: 'a' })).toThrow('must be integer');
});
