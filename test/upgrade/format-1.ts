// What users of format 1 could store. Do not bring it up to date: today's checks refuse parts of it, on purpose.

const tool = (name, category, method, path, more = {}) => ({
  name,
  connector: 'shop',
  category,
  scope: name.replace('.', ':'),
  resources: ['order:{order}'],
  arguments: {
    type: 'object',
    required: ['order'],
    properties: {
      order: { type: 'string' },
      text: { type: 'string' },
      amount: { type: 'string' },
      currency: { type: 'string' },
    },
  },
  request: { method, path },
  result: { trust: 'trusted', classification: 'public', externalId: '/id' },
  ...more,
});

/** How many requests may wait for one approver. */
export const QUEUE = 8;

export const bundleFor = (shop, issuer) => ({
  integrations: [{ id: 'helpdesk' }],
  approvals: { perApprover: { pending: QUEUE } },
  connectors: [
    {
      id: 'shop',
      kind: 'http',
      baseUrl: `${shop}/v2`,
      networks: ['127.0.0.0/8'],
      auth: { kind: 'bearer', secret: 'shop-key' },
    },
    {
      id: 'account',
      kind: 'http',
      baseUrl: `${shop}/me`,
      networks: ['127.0.0.0/8'],
      auth: {
        kind: 'connection',
        issuer,
        clientId: 'writ',
        secret: 'client',
        scopes: ['openid', 'offline_access', 'orders'],
      },
    },
  ],
  tools: [
    tool('orders.get', 'read', 'GET', '/orders/{order}'),
    tool('orders.mine', 'read', 'GET', '/orders/{order}', { connector: 'account' }),
    tool('orders.touch', 'read', 'PUT', '/orders/{order}/seen'),
    tool('notes.add', 'write', 'POST', '/orders/{order}/notes'),
    tool('labels.print', 'write', 'POST', '/orders/{order}/labels', {
      idempotency: { header: 'Idempotency-Key', lookup: '/labels/by-key/{key}' },
    }),
    tool('refunds.create', 'funds', 'POST', '/orders/{order}/refunds', {
      money: { amount: 'amount', currency: 'currency' },
    }),
  ],
  rules: [
    {
      id: 'watched-order',
      tools: ['notes.add'],
      when: 'args.order == "watched"',
      then: 'require_approval',
      approval: { role: 'finance' },
    },
    { id: 'frozen-order', tools: ['notes.add'], when: 'args.order == "frozen"', then: 'deny' },
    {
      id: 'poor-record',
      tools: ['notes.add'],
      when: 'args.order == "wary" && actor.record.unknown > 0',
      then: 'deny',
    },
  ],
});

export const PERMISSIONS = [
  { scopes: bundleFor('', '').tools.map(({ scope }) => scope), resources: ['order:*'] },
];

export const call = (tool, more = {}) => ({ tool, arguments: { order: 'o-1', ...more } });
export const note = (text) => call('notes.add', { text });
export const refund = (amount, order = 'o-1') => call('refunds.create', { order, amount, currency: 'AUD' });
