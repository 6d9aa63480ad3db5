// A peer that is not on loopback needs a network of its own. The connectors' case needs a stack, and is in network.spec.ts.
import { describeNeeding, writ } from '../support/stack.js';
import { Host, needsNamespaces } from './network/namespaces.js';
import { heardBy, PASSWORD, PEER, PORTS } from './network/plain-servers.js';

const TLS_HANDSHAKE = '\x16\x03';

describeNeeding(needsNamespaces(), 'a server on another host that offers no TLS', () => {
  let home, peer;

  beforeAll(async () => {
    [home, peer] = [new Host(), new Host()];
    home.join(peer, 'cable', { v4: '198.51.100.', v6: '2001:db8:2::' });
    await peer.serve('plain', PORTS);
  });
  afterAll(async () => {
    for (const host of [home, peer]) await host?.remove();
  });

  const heard = () => heardBy(peer);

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
