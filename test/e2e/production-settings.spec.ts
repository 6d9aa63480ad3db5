// Processes outside a local stack. test/production runs all seven together.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import getPort from 'get-port';
import { SERVICES } from '#contracts';
import { connection, eventually, launch, temporaryDirectory, writ } from '../support/stack.js';
import { afterTest } from './support/world.js';

const folder = temporaryDirectory();
beforeAll(() => writ(['keys', 'init', '--dir', folder]));
afterAll(() => rmSync(folder, { recursive: true }));

/** A service has no Kafka here, so it ends just after its settings are accepted, and connects to nothing. */
const ACCEPTED = 'are required for Kafka';

function start(app, settings) {
  const { url, postgres, issuer } = connection();
  const key = (name) => join(folder, `keys/${name}.json`);
  const env = {
    ...{ WRIT_PORT: '0', WRIT_PUBLIC_URL: url, WRIT_DATABASE_URL: postgres },
    ...{ WRIT_OIDC_ISSUER: issuer.url, WRIT_OIDC_ROLE_PREFIX: 'writ:' },
    ...Object.fromEntries(SERVICES.map((service) => [`WRIT_${service.toUpperCase()}_URLS`, url])),
    ...{ WRIT_KEYRING_FILE: key('keyring'), WRIT_SIGNING_KEY_FILE: key('audit') },
    WRIT_GATEWAY_KEY_FILE: key('gateway'),
    ...settings,
  };
  const launched = launch([], { entry: `dist/apps/${app}/src/main.js`, env });
  afterTest(() => launched.process.kill() && launched.finished);
  return launched;
}

test.each([
  ['audit', { WRIT_OIDC_ROLE_PREFIX: undefined }, 'WRIT_OIDC_ROLE_PREFIX: is required in production'],
  ['audit', { WRIT_OIDC_JWKS_URL: 'http://login.invalid/keys' }, 'WRIT_OIDC_JWKS_URL: must be https'],
  ['gateway', { WRIT_OIDC_ISSUER: 'http://login.invalid' }, 'WRIT_OIDC_ISSUER: must be https'],
  ['gateway', { WRIT_AUDIT_URLS: 'http://audit.invalid' }, 'WRIT_AUDIT_URLS: must be https'],
  [
    'audit',
    { WRIT_OIDC_ROLE_PREFIX: 'none', WRIT_OIDC_ISSUER: 'http://login.invalid', WRIT_OIDC_TLS: 'false' },
    ACCEPTED,
  ],
])('%s, with %j, says: %s', async (app, settings, words) => {
  const { code, stdout, stderr } = await start(app, settings).finished;
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(words)]);
});

test("doctor names an issuer's keys that would be fetched in clear", async () => {
  const server = createServer((_request, response) =>
    response.end(JSON.stringify({ issuer, jwks_uri: 'http://login.invalid/keys' })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const { stdout } = await writ(['doctor'], { env: { WRIT_OIDC_ISSUER: issuer } });
  expect(stdout).toContain('jwks_uri must be https');
});

test('the gateway starts without TLS to a service if told so, and serves metrics on their own port only', async () => {
  const [port, metricsPort] = [await getPort(), await getPort()];
  start('gateway', {
    ...{ WRIT_PORT: String(port), WRIT_METRICS_PORT: String(metricsPort) },
    ...{ WRIT_AUDIT_URLS: 'http://audit.invalid', WRIT_SERVICES_TLS: 'false' },
  });
  const open = await eventually(() => fetch(`http://127.0.0.1:${port}/metrics`));
  expect([open.status, await open.text()]).toEqual([404, expect.stringContaining('WRIT_METRICS_PORT')]);
  const own = await fetch(`http://127.0.0.1:${metricsPort}/metrics`);
  expect(await own.text()).toContain('writ_gateway_request_duration_seconds');
  expect((await fetch(`http://127.0.0.1:${metricsPort}/v1/me`)).status).toBe(404);
});
