import { expect, test } from '@jest/globals';
import { writ } from '../support/stack.js';
import { World } from './support/world.js';

const text = { type: 'string' };
const order = { name: 'order', in: 'path', required: true, schema: text };
const responses = { 200: { description: 'Done.' } };
const body = { type: 'object', required: ['text'], properties: { text } };

const DESCRIPTION = {
  openapi: '3.0.3',
  info: { title: 'Billing', version: '1' },
  security: [{ key: [] }],
  components: {
    securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } },
    schemas: { body },
  },
  paths: {
    '/orders/{order}': {
      parameters: [order],
      get: { operationId: 'getOrder', parameters: [{ name: 'view', in: 'query', schema: text }], responses },
      patch: {
        operationId: 'annotateOrder',
        parameters: [{ name: 'Idempotency-Key', in: 'header', schema: text }],
        requestBody: {
          required: true,
          content: { 'application/json': { schema: { $ref: '#/components/schemas/body' } } },
        },
        responses,
      },
    },
  },
};

test('a draft from OpenAPI is applied, reads at once, and writes after an approval', async () => {
  const world = await World.create();
  const baseUrl = `${world.shop.url}/v3`;
  const drafted = await writ(['import', 'openapi', '-', '--base-url', baseUrl, '--json'], {
    input: JSON.stringify(DESCRIPTION),
  });
  expect(drafted).toMatchObject({ code: 0 });
  const { connectors, tools } = JSON.parse(drafted.stdout).bundle;
  await world.apply((bundle) => Object.assign(bundle, { connectors, tools }));
  await world.admin.putSecret(connectors[0].auth.secret, { value: 'billing-key-0123', destination: baseUrl });
  const permissions = [{ scopes: tools.map(({ scope }) => scope), resources: ['billing:orders/o-1'] }];
  await Promise.all([world.putUser('rep', { permissions }), world.putAgent('assistant', { permissions })]);
  const task = await world.task({ permissions });
  const [get, annotate] = tools.map(({ name }) => (values) => ({
    tool: name,
    arguments: { order: 'o-1', ...values },
  }));

  await world.expectDenied(world.send(task, get({ order: 'o-2' })), 'outside_authority');
  await world.expectDenied(world.send(task, annotate({})), 'invalid_arguments');
  expect(await world.send(task, get({ view: 'full' }))).toMatchObject({ status: 'succeeded' });
  expect(await world.approved(task, annotate({ text: 'Paid.' }))).toMatchObject({ status: 'succeeded' });
  const headers = { 'x-key': 'billing-key-0123' };
  expect(world.shop.received).toMatchObject([
    { method: 'GET', url: '/v3/orders/o-1?view=full', headers },
    {
      method: 'PATCH',
      url: '/v3/orders/o-1',
      headers: { ...headers, 'idempotency-key': expect.any(String) },
      body: { text: 'Paid.' },
    },
  ]);
});
