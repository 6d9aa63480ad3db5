import { randomBytes } from 'node:crypto';

export const TASKS = 1000;
export const TOOL = 'invoices.adjust';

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
  arguments: {
    type: 'object',
    required: ['invoice', 'amount', 'currency'],
    properties: { invoice: text, amount: text, currency: text, memo: text },
  },
  request: { method: 'POST', path: '/invoices/{invoice}' },
  result: { trust: 'trusted', classification: 'public', externalId: '/id' },
});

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
  tools: tools.map(toolNamed),
  rules: tools.map(ceilingOn),
});
