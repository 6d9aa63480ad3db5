import { note, on, shopBundle } from '../e2e/support/bundle.js';
import { describeNeeding, startStack, type TestStack } from '../support/stack.js';
import { Host, needsNamespaces } from './network/namespaces.js';
import { addPlainTools, heardBy, PASSWORD, PORTS } from './network/plain-servers.js';

// Three hosts, each with a cable to the other two. The addresses are those of the shipped examples.
const GATEWAY = { host: '192.0.2.1', port: 7480 };
const DISPATCH = '198.51.100.1';
const SHOP_FROM_WRIT = 'http://198.51.100.2:8443';
const SHOP_FROM_WORKLOAD = ['http://203.0.113.2:8443', 'http://[2001:db8:3::2]:8443'];

describeNeeding(needsNamespaces(), 'on hosts of their own', () => {
  let writ: Host, workload: Host, shop: Host, stack: TestStack, handover: object;

  beforeAll(async () => {
    writ = new Host();
    workload = new Host();
    shop = new Host();
    writ.join(workload, 'front', { v4: '192.0.2.', v6: '2001:db8:1::' });
    writ.join(shop, 'back', { v4: '198.51.100.', v6: '2001:db8:2::' });
    workload.join(shop, 'around', { v4: '203.0.113.', v6: '2001:db8:3::' });

    stack = await startStack(['--embedded'], { namespace: writ.namespace });
    const bundle = shopBundle(SHOP_FROM_WRIT);
    bundle.connectors[0].networks = ['198.51.100.0/24'];
    const secrets = addPlainTools(bundle, bundle.connectors[0].networks);
    const connection = stack.connection();
    [handover] = await Promise.all([
      writ.run('administrator', {
        connection,
        bundle,
        permissions: on('order:*', 'recipient:**', 'tool:*'),
        secrets,
        destination: SHOP_FROM_WRIT,
      }),
      writ.serve('proxy', { ...GATEWAY, gateway: connection.url }),
      writ.serve('shop', { port: 9000 }),
      shop.serve('shop', { port: 8443 }),
      shop.serve('plain', PORTS),
    ]);
  }, 120_000);
  afterAll(async () => {
    await stack?.stop();
    for (const host of [writ, workload, shop]) await host?.remove();
  });

  const received = async () => (await shop.run('get', { url: 'http://127.0.0.1:8443/received' })).received;

  test.each([
    { rules: [], direct: true, neighbour: true },
    { rules: ['workload'], direct: false, neighbour: false },
    { rules: ['downstream'], direct: false, neighbour: true },
    { rules: ['workload', 'downstream'], direct: false, neighbour: false },
  ])(
    'under the rules $rules a workload gets around Writ: $direct, and its call through Writ works',
    async (expected) => {
      for (const [name, host] of Object.entries({ workload, downstream: shop })) {
        host.nft('flush', 'ruleset');
        // Twice, because reloading is how addresses change.
        if (expected.rules.includes(name)) for (let times = 0; times < 2; times++) host.enforce(name);
      }
      const before = (await received()).length;

      const errors = [];
      for (const url of [...SHOP_FROM_WORKLOAD, `http://${GATEWAY.host}:9000`])
        errors.push((await workload.run('get', { url: `${url}/direct` })).error);
      const { direct, neighbour } = expected;
      expect(errors).toEqual(
        [direct, direct, neighbour].map((works) => (works ? undefined : 'ECONNREFUSED')),
      );

      const url = `http://${GATEWAY.host}:${GATEWAY.port}`;
      expect(await workload.run('workload', { ...handover, url, intent: note() })).toMatchObject({
        status: 'succeeded',
      });
      expect((await received()).slice(before)).toEqual([
        ...(direct ? ['203.0.113.1', '2001:db8:3::1'].map((from) => ({ url: '/direct', from })) : []),
        { url: '/v2/orders/o-1/notes', from: DISPATCH },
      ]);
    },
  );

  test("a server without TLS gets a connector's password only if the bundle says plaintext", async () => {
    shop.nft('flush', 'ruleset');
    const mail = { to: 'ann@shop.example', subject: 'Hi', text: 'Hello' };
    const callBoth = (suffix) =>
      Promise.all(
        Object.entries({ smtp: mail, postgres: {} }).map(([kind, args]) =>
          writ.run('approved', {
            ...handover,
            connection: stack.connection(),
            intent: { tool: kind + suffix, arguments: args },
          }),
        ),
      );
    const refusal = { status: 'failed', reason: { message: expect.stringContaining('plaintext: true') } };
    expect(await callBoth('')).toMatchObject([refusal, refusal]);
    expect(await heardBy(shop)).toMatchObject({
      smtp: expect.stringMatching(/^(EHLO \S+\r\n|STARTTLS\r\n)+$/),
      postgres: expect.not.stringContaining('user'),
    });

    await callBoth('-plain');
    expect(await heardBy(shop)).toMatchObject({
      smtp: expect.stringContaining(btoa(`\0writ\0${PASSWORD}`)),
      postgres: expect.stringContaining(PASSWORD),
    });
  }, 90_000);
});
