// A peer that is not on loopback needs a network, so this stack runs in a namespace of its own.
import { on, shopBundle } from '../e2e/support/bundle.js';
import { queryTool } from '../e2e/support/customer-database.js';
import { mailTool } from '../e2e/support/mail-server.js';
import { describeNeeding, startStack, writ } from '../support/stack.js';
import { hasNamespaces, Host } from './network/namespaces.js';

const PEER = '198.51.100.2';
const PORTS = { smtp: 587, postgres: 5432, kafka: 9092, report: 8000 };
const PASSWORD = 'the-password-of-the-peer';
const BASE_URLS = { smtp: `smtp://${PEER}`, postgres: `postgres://${PEER}/shop` };
const TLS_HANDSHAKE = '\x16\x03';

const needs = {
  what: 'network namespaces (Linux, root, ip and nft)',
  present: hasNamespaces(),
  required: false,
};

describeNeeding(needs, 'a server on another host that offers no TLS', () => {
  let home, peer, stack, handover;

  beforeAll(async () => {
    [home, peer] = [new Host(), new Host()];
    home.join(peer, 'cable', { v4: '198.51.100.', v6: '2001:db8:2::' });
    stack = await startStack(['--embedded'], { namespace: home.namespace });

    const destination = `http://${PEER}`;
    const [bundle, secrets] = [shopBundle(destination), {}];
    const networks = (bundle.connectors[0].networks = ['198.51.100.0/24']);
    for (const [kind, baseUrl] of Object.entries(BASE_URLS)) {
      secrets[kind] = { value: PASSWORD, destination: baseUrl };
      const connector = { kind, baseUrl, networks, auth: { kind: 'basic', username: 'writ', secret: kind } };
      bundle.connectors.push(
        { ...connector, id: kind },
        { ...connector, id: `${kind}-plain`, plaintext: true },
      );
      for (const name of [kind, `${kind}-plain`]) {
        const tool = kind === 'smtp' ? mailTool() : queryTool(name, { sql: 'select 1' });
        bundle.tools.push({ ...tool, name, connector: name });
      }
    }
    const permissions = on('order:*', 'recipient:**', 'tool:*');
    [handover] = await Promise.all([
      home.run('administrator', {
        connection: stack.connection(),
        bundle,
        permissions,
        destination,
        secrets,
      }),
      peer.serve('plain', PORTS),
    ]);
  }, 120_000);
  afterAll(async () => {
    await stack?.stop();
    for (const host of [home, peer]) await host?.remove();
  });

  /** Since the last time that it was asked. */
  const heard = () => peer.run('get', { url: `http://127.0.0.1:${PORTS.report}` });

  test("gets a connector's password only if the bundle says plaintext", async () => {
    const mail = { to: 'ann@shop.example', subject: 'Hi', text: 'Hello' };
    const callBoth = (suffix) =>
      Promise.all(
        Object.entries({ smtp: mail, postgres: {} }).map(([kind, args]) =>
          home.run('approved', {
            ...handover,
            connection: stack.connection(),
            intent: { tool: kind + suffix, arguments: args },
          }),
        ),
      );
    const refusal = { status: 'failed', reason: { message: expect.stringContaining('plaintext: true') } };
    expect(await callBoth('')).toMatchObject([refusal, refusal]);
    expect(await heard()).toMatchObject({
      smtp: expect.stringMatching(/^(EHLO \S+\r\n|STARTTLS\r\n)+$/),
      postgres: expect.not.stringContaining('user'),
    });

    await callBoth('-plain');
    expect(await heard()).toMatchObject({
      smtp: expect.stringContaining(btoa(`\0writ\0${PASSWORD}`)),
      postgres: expect.stringContaining(PASSWORD),
    });
  }, 90_000);

  test.each([
    ['the CLI', ['migrate'], undefined],
    ['a service', ['migrate'], 'dist/apps/grants/src/main.js'],
  ])("gets the password of Writ's database from %s only with sslmode=disable", async (_who, args, entry) => {
    const run = (query) =>
      writ(args, {
        entry,
        namespace: home.namespace,
        env: { WRIT_DATABASE_URL: `postgres://writ:${PASSWORD}@${PEER}/writ${query}` },
      });
    expect((await run('')).stderr).toContain('sslmode=disable');
    expect((await heard()).postgres).not.toContain('user');
    await run('?sslmode=disable');
    expect((await heard()).postgres).toContain(PASSWORD);
  });

  test('is spoken to as Kafka in clear only with WRIT_KAFKA_TLS=false', async () => {
    const login = {
      WRIT_KAFKA_BROKERS: `${PEER}:${PORTS.kafka}`,
      WRIT_KAFKA_USERNAME: 'admin',
      WRIT_KAFKA_PASSWORD: PASSWORD,
    };
    const provision = (env) =>
      writ(['provision', '--apply'], { namespace: home.namespace, env: { ...login, ...env } });
    expect((await provision({})).stderr).toContain('WRIT_KAFKA_TLS=false');
    expect((await heard()).kafka.slice(0, 2)).toBe(TLS_HANDSHAKE);
    await provision({ WRIT_KAFKA_TLS: 'false' });
    expect((await heard()).kafka).toContain('writ');
  });
});
