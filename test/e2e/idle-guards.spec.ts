import { Bundle } from '#contracts';
import { eventually, writ } from '../support/stack.js';
import { read } from './support/bundle.js';
import { signerOf, sql } from './support/inside.js';
import { problem, World } from './support/world.js';

const rule = (tool, when) => (bundle) =>
  bundle.rules.push({ id: `on-${tool}`, tools: [tool], when, then: 'deny' });
const spend = [{ amount: '1', currency: 'AUD' }];

/** Each fault, by the words that name it. */
const FAULTS = {
  'messages.send does not mark recipients': rule('messages.send', 'recipients.exists(r, r.external)'),
  'the argument "froce"': rule('orders.get', 'has(args.froce)'),
  'limits[0].tools: the tool notes.add marks no money': (bundle) =>
    (bundle.limits = [{ id: 'cap', each: 'user', tools: ['notes.add'], per: '1d', spend }]),
  'tools[1].category: cannot be read': ({ tools }) => (tools[1].request.method = 'DELETE'),
  'connectors[1].baseUrl: is plain http': ({ connectors }) =>
    connectors.push({ id: 'plain', kind: 'http', baseUrl: connectors[0].baseUrl }),
};

function withFaults(sound) {
  const bundle = structuredClone(sound);
  for (const spoil of Object.values(FAULTS)) spoil(bundle);
  return bundle;
}

test('a guard that can never fire is refused by writ check and by the server', async () => {
  const world = await World.create();
  const checked = await writ(['check', '-'], { input: JSON.stringify(withFaults(world.bundle)) });
  expect(checked.code).toBe(1);
  for (const [words, spoil] of Object.entries(FAULTS)) {
    expect(checked.stdout).toContain(words);
    await expect(world.apply(spoil)).rejects.toMatchObject(problem(400, 'invalid_request', words));
  }
});

test('a bundle that an earlier release accepted stays in force, and raises one alert', async () => {
  const world = await World.create();
  const { tenant } = world;
  const { partition } = await eventually(
    async () => (await sql('SELECT partition FROM audit.tenants WHERE tenant = $1', [tenant]))[0] ?? false,
  );
  const { payload, signature } = signerOf('policy').sign({
    ...{ kind: 'bundle', tenant, id: tenant, version: 2, by: 'root', at: new Date().toISOString() },
    body: Bundle.parse(withFaults(world.bundle)),
  });
  const key = `${tenant}/bundle/${tenant}/2`;
  await world.bus.publish([{ topic: 'writ.internal.authority', partition, key, value: payload, signature }]);

  const record = await world.record(await world.send(await world.task(), read()));
  expect(record).toMatchObject({ outcome: { status: 'succeeded' }, decisions: [{ bundleVersion: 2 }, {}] });
  const [alert] = await eventually(async () => {
    const alerts = await world.admin.reports.alerts({ reason: 'bundle_faulty' }).all();
    return alerts.length === 1 && alerts;
  });
  for (const words of Object.keys(FAULTS)) expect(alert.reason.message).toContain(words);
});
