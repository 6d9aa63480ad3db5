import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { ROUTE_LIST } from '#api';
import { LIMITS, SERVICES } from '#contracts';
import { generateMasterKey } from '#crypto';
import { readConfig } from './config.js';
import { createGateway } from './gateway.js';

const KEYRING = { keys: [{ kty: 'OKP', crv: 'Ed25519', x: 'x', kid: 'one', use: 'sig', service: 'policy' }] };
const closers: (() => unknown)[] = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

async function replica(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  closers.push(close);
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}
const saying = (word: string) => replica((_request, response) => response.end(word));

/** A service that is not given answers with its own name. */
async function gateway(given: Record<string, { url: string }[]> = {}) {
  const config = {
    WRIT_LOG_LEVEL: 'silent',
    WRIT_DEVELOPMENT: true,
    WRIT_KEYRING_FILE: KEYRING,
    WRIT_PUBLIC_URL: 'https://writ.example',
    WRIT_GATEWAY_KEY_FILE: generateMasterKey(),
    WRIT_BODY_MEMORY_MIB: 25,
  };
  for (const service of SERVICES) {
    config[`WRIT_${service.toUpperCase()}_URLS`] = (given[service] ?? [await saying(service)]).map(
      ({ url }) => url,
    );
  }
  const app = createGateway(config);
  closers.push(() => Promise.all([app.close(), app.server.closeAllConnections()]));
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  return Object.assign((path: string, init?: RequestInit) => fetch(url + path, init), {
    port: Number(new URL(url).port),
  });
}

async function problemOf(answer: Promise<Response>) {
  const response = await answer;
  expect(response.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  const problem = await response.json();
  expect(problem.status).toBe(response.status);
  return problem;
}

test('routes each collection, and all below it, to its owner', async () => {
  const ask = await gateway();
  const forwarded = ROUTE_LIST.filter(({ service }) => service !== 'gateway');
  for (const [prefix, owner] of new Map(
    forwarded.map(({ path, service }) => [/^(\/[^/]+){2}/.exec(path)[0], service]),
  )) {
    expect(await (await ask(`${prefix}?limit=1`)).text()).toBe(owner);
    expect(await (await ask(`${prefix}/${'é'.repeat(256)}/x`, { method: 'DELETE' })).text()).toBe(owner);
  }
});

test.each(['application/json', 'application/yaml', undefined])(
  'passes a body of type %s untouched, both ways',
  async (type) => {
    let seen;
    const policy = await replica(async (request, response) => {
      seen = { url: request.url, headers: request.headers, body: await buffer(request) };
      response.writeHead(401, { 'www-authenticate': 'Bearer error="invalid_token"' }).end(seen.body);
    });
    const ask = await gateway({ policy: [policy] });
    const body = Buffer.concat([Buffer.from('{ "a":1,  "a":1.0 }'), Buffer.from([0xff])]);
    const headers = {
      'writ-signature': 'a..b',
      prefer: 'wait=5',
      authorization: 'Bearer t',
      ...(type && { 'content-type': type }),
    };
    const response = await ask('/v1/intents/a%2Fb%23?x=%20', { method: 'POST', headers, body });

    expect(seen).toEqual({
      url: '/v1/intents/a%2Fb%23?x=%20',
      headers: expect.objectContaining(headers),
      body,
    });
    expect(response.status).toBe(401);
    expect(response.headers.get('www-authenticate')).toBe('Bearer error="invalid_token"');
    expect(Buffer.from(await response.arrayBuffer())).toEqual(body);
  },
);

test('takes replicas in turn, passes over one that refuses, and answers 503 when all do', async () => {
  const [a, b, gone] = [await saying('a'), await saying('b'), await saying('gone')];
  const ask = await gateway({ policy: [a, b], grants: [gone, b], audit: [gone] });
  gone.close();
  const post = async (path: string) => (await ask(path, { method: 'POST', body: '{}' })).text();

  expect([await post('/v1/intents'), await post('/v1/intents'), await post('/v1/intents')]).toEqual([
    'a',
    'b',
    'a',
  ]);
  expect([await post('/v1/tasks'), await post('/v1/tasks')]).toEqual(['b', 'b']);
  expect(await problemOf(ask('/v1/audit/records'))).toMatchObject({ code: 'unavailable', status: 503 });
});

test('never sends again what a replica may have acted on', async () => {
  let arrivals = 0;
  const dropping = () =>
    replica((request) => {
      arrivals++;
      request.socket.destroy();
    });
  const ask = await gateway({ grants: [await dropping(), await dropping()] });
  const problem = await problemOf(ask('/v1/tasks', { method: 'POST', body: '{}' }));
  expect(problem).toMatchObject({ code: 'unavailable', detail: expect.stringContaining('may or may not') });
  expect(arrivals).toBe(1);
});

test('ends a long poll upstream when its client leaves', async () => {
  const client = new AbortController();
  let ended;
  const policy = await replica((_request, response) => {
    ended = once(response, 'close').then(() => response.writableFinished);
    client.abort();
  });
  const ask = await gateway({ policy: [policy] });
  await expect(ask('/v1/intents', { method: 'POST', body: '{}', signal: client.signal })).rejects.toThrow();
  expect(await ended).toBe(false);
});

test.each([
  ['an unknown route', '/v1/constructor', {}, 'not_found'],
  ['a near miss', '/v1/usersx', {}, 'not_found'],
  ['an unknown method', '/v1/users', { method: 'PURGE' }, 'not_found'],
  ['a bad URL', '/v1/users/%zz', {}, 'invalid_request'],
  [
    'a bad content type',
    '/v1/bundle',
    { method: 'PUT', body: 'x', headers: { 'content-type': ';' } },
    'invalid_request',
  ],
  [
    'too large a body',
    '/v1/bundle',
    { method: 'PUT', body: 'x'.repeat(LIMITS.bundleBytes + 1) },
    'too_large',
  ],
  ['too large a header', '/v1/users', { headers: { cookie: 'x'.repeat(20_000) } }, 'too_large'],
])('answers %s with a problem', async (_name, path, init, code) => {
  expect(await problemOf((await gateway())(path, init))).toMatchObject({ code });
});

test('lets only an upload be as large as an attachment', async () => {
  const policy = await replica(async (request, response) =>
    response.end(`${(await buffer(request)).length}`),
  );
  const ask = await gateway({ policy: [policy] });
  const body = Buffer.alloc(LIMITS.attachmentBytes);
  expect(await (await ask('/v1/contents/sha256:0', { method: 'PUT', body })).json()).toBe(body.length);
  expect(await problemOf(ask('/v1/contents/sha256:0', { method: 'POST', body }))).toMatchObject({
    status: 413,
  });
});

test('refuses too large an upload before its body comes', async () => {
  const socket = connect((await gateway()).port, '127.0.0.1');
  socket.write(
    `PUT /v1/contents/sha256:0 HTTP/1.1\r\nhost: writ\r\ncontent-length: ${LIMITS.attachmentBytes + 1}\r\n\r\n`,
  );
  const [answer] = await once(socket, 'data');
  socket.destroy();
  expect(String(answer)).toMatch(new RegExp(`^HTTP/1.1 413 .*at most ${LIMITS.attachmentBytes} bytes`, 's'));
});

test.each([
  ['POST /v1/intents', '256 KiB'],
  ['PUT /v1/bundle?base=1', '6 MiB'],
])('names the limit of %s to a body of 30 MB', async (route, limit) => {
  const socket = connect((await gateway()).port, '127.0.0.1');
  socket.write(`${route} HTTP/1.1\r\nhost: writ\r\ncontent-length: 30000000\r\n\r\n`);
  const [answer] = await once(socket, 'data');
  socket.destroy();
  expect(String(answer)).toMatch(new RegExp(`^HTTP/1.1 413 .*${limit}`, 's'));
});

test('answers what is not HTTP with a problem', async () => {
  const socket = connect((await gateway()).port, '127.0.0.1');
  socket.write('hello\r\n\r\n');
  expect(await text(socket)).toMatch(
    /^HTTP\/1.1 400 .*application\/problem\+json.*"code":"invalid_request"/s,
  );
});

test('is ready only while every service has a ready replica', async () => {
  const unready = await replica((_request, response) => response.writeHead(503).end());
  const ready = await saying('ready');
  const ask = await gateway({ dispatch: [unready, ready] });
  expect((await ask('/readyz')).status).toBe(200);
  ready.close();
  expect(await problemOf(ask('/readyz'))).toMatchObject({
    status: 503,
    detail: 'No replica is ready of: dispatch.',
  });
  expect((await ask('/healthz')).status).toBe(200);
});

test('serves the keyring, and metrics by route rather than by path', async () => {
  const ask = await gateway();
  await (await ask('/v1/users/someone')).text();
  expect(await (await ask('/.well-known/jwks.json')).json()).toEqual(KEYRING);
  const metrics = await (await ask('/metrics')).text();
  expect(metrics).toContain('route="/v1/users/*",method="GET",status="200"');
  expect(metrics).not.toContain('someone');
});

test('names the variables that are missing or wrong', () => {
  const read = () => readConfig({ WRIT_PORT: '0', WRIT_GRANTS_URLS: 'http://grants:80/v1' });
  expect(read).toThrow('WRIT_GRANTS_URLS[0]: must be only a scheme, a host and a port');
  expect(read).toThrow('WRIT_POLICY_URLS: is required');
});
