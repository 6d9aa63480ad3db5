import { randomUUID } from 'node:crypto';
import { HOUR, MINUTE, SERVICES, toTime } from '#contracts';
import { generateKey, generateMasterKey } from '#crypto';
import { createGateway } from '../gateway.js';
import { Tokens } from './tokens.js';

const ADDRESS = 'https://writ.example';
const METADATA = '/.well-known/oauth-protected-resource/mcp';
const KEY = generateMasterKey();
const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';

// No service is behind it, and no test here gets as far as one.
const app = createGateway({
  WRIT_LOG_LEVEL: 'silent',
  WRIT_PUBLIC_URL: ADDRESS,
  WRIT_GATEWAY_KEY_FILE: KEY,
  WRIT_KEYRING_FILE: { keys: [] },
  WRIT_MCP_ORIGINS: ['https://chat.example'],
  ...Object.fromEntries(SERVICES.map((service) => [`WRIT_${service.toUpperCase()}_URLS`, []])),
});
afterAll(() => app.close());

/** As another replica would, which shares nothing but the key. */
async function issue({ key = KEY, resource = `${ADDRESS}/mcp`, age = 0, grantLasts = HOUR } = {}) {
  const now = Date.now() - age;
  const grant = { id: randomUUID(), key: await generateKey() };
  return new Tokens(key, resource).issue(grant, toTime(now + grantLasts), 15 * MINUTE, now);
}

const post = (token, payload = PING, headers = {}) =>
  app.inject({
    method: 'POST',
    url: '/mcp',
    payload,
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });

test('points a caller without a token to metadata that names the audience', async () => {
  const { statusCode, headers } = await post(undefined);
  expect(statusCode).toBe(401);
  expect(headers['www-authenticate']).toBe(`Bearer resource_metadata="${ADDRESS}${METADATA}"`);
  expect((await app.inject(METADATA)).json()).toMatchObject({
    resource: `${ADDRESS}/mcp`,
    writ_token_endpoint: `${ADDRESS}/v1/mcp-tokens`,
  });
});

test.each([
  ['for another resource', async () => (await issue({ resource: 'https://other.example/mcp' })).token],
  ['under another key', async () => (await issue({ key: generateMasterKey() })).token],
  ['that has expired', async () => (await issue({ age: 16 * MINUTE })).token],
  ['whose grant has expired', async () => (await issue({ age: 2 * MINUTE, grantLasts: MINUTE })).token],
  ['for refreshing', async () => (await issue()).refreshToken],
  ['of no known form', async () => 'a.b.c'],
])('refuses a token %s', async (_name, token) => {
  const { statusCode, headers } = await post(await token());
  expect(statusCode).toBe(401);
  expect(headers['www-authenticate']).toMatch(/^Bearer error="invalid_token", resource_metadata=/);
});

test.each([
  [ADDRESS, 200],
  ['https://chat.example', 200],
  ['https://writ.example:8443', 403],
  ['null', 403],
])('answers a page of %s with %d', async (origin, status) => {
  expect((await post((await issue()).token, PING, { origin })).statusCode).toBe(status);
});

const calling = (values) =>
  `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"a","arguments":${values}}}`;

test.each([
  [
    calling('{"items":0.10000000000000000001}'),
    7,
    'params.arguments.items: this number cannot be kept exactly',
  ],
  [calling('{"to":"a","to":"b"}'), 7, 'params.arguments.to: duplicate key'],
  [`[${PING}]`, undefined, 'no batch'],
  ['', undefined, 'not JSON'],
])('refuses %s by name', async (body, id, fault) => {
  expect((await post((await issue()).token, body)).json()).toEqual({
    jsonrpc: '2.0',
    id,
    error: { code: expect.any(Number), message: expect.stringContaining(fault) },
  });
});

test('tells the model how to go on when no service answers', async () => {
  const { body } = await post((await issue()).token, calling('{}'));
  expect(body).toContain('"isError":true');
  expect(body).toContain('call again with the same arguments');
});

test.each([
  [{}, 400, 'exactly one of'],
  [{ refreshToken: 'x', scope: 'all' }, 400, 'unknown field scope'],
  [{ refreshToken: 'x', validFor: '1d' }, 400, 'validFor'],
  [{ grant: { id: randomUUID(), key: { kty: 'OKP', crv: 'Ed25519', x: 'x', d: 'd' } } }, 400, 'grant.key'],
  [{ refreshToken: 'x' }, 401, 'refresh token'],
])('refuses token request %#', async (payload, status, detail) => {
  const answer = await app.inject({ method: 'POST', url: '/v1/mcp-tokens', payload });
  expect(answer.json()).toMatchObject({ status, detail: expect.stringContaining(detail) });
});
