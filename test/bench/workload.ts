import { randomBytes } from 'node:crypto';

export const TASKS = 1000;
export const TOOL = 'invoices.adjust';
export const READ = 'invoices.get';

/** The arguments of one call. With them, a signed intent has about 1 KB. */
export const argumentsFor = (task) => ({
  invoice: `i-${task}`,
  amount: '120.50',
  currency: 'AUD',
  memo: randomBytes(540).toString('base64url'),
});

export const permissionsOn = (invoice) => [{ scopes: ['invoices:write'], resources: [`invoice:${invoice}`] }];

const text = { type: 'string' };

const toolNamed = (name) => ({
  name,
  connector: 'billing',
  category: 'write',
  scope: 'invoices:write',
  resources: ['invoice:{invoice}'],
  money: { amount: 'amount', currency: 'currency' },
  targets: { invoice: 'invoice' },
  arguments: {
    type: 'object',
    required: ['invoice', 'amount', 'currency'],
    properties: { invoice: text, amount: text, currency: text, memo: text },
  },
  request: { method: 'POST', path: '/invoices/{invoice}' },
  result: { trust: 'trusted', classification: 'public', externalId: '/id' },
});

/** Its result is a stranger's text, and vouches for an id, so policy remembers both. */
const read = {
  name: READ,
  connector: 'billing',
  category: 'read',
  scope: 'invoices:write',
  resources: ['invoice:{invoice}'],
  arguments: { type: 'object', required: ['invoice'], properties: { invoice: text } },
  request: { method: 'GET', path: '/invoices/{invoice}' },
  result: { trust: 'untrusted', vouches: { '/id': 'invoice' } },
};

const ceilingOn = (tool) => ({
  id: `ceiling-${tool}`,
  tools: [tool],
  when: 'money.minor > 50000',
  then: 'deny',
});

export const bundleFor = (baseUrl, tools = [TOOL]) => ({
  integrations: [{ id: 'desk' }],
  connectors: [
    {
      id: 'billing',
      kind: 'http',
      baseUrl,
      networks: ['127.0.0.0/8'],
      auth: { kind: 'bearer', secret: 'billing-key' },
    },
  ],
  tools: [...tools.map(toolNamed), read],
  rules: tools.map(ceilingOn),
});
