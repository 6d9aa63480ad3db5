import { randomUUID } from 'node:crypto';
import { eventually, launch } from '../support/stack.js';
import { note, read } from './support/bundle.js';
import { newCertificateAuthority } from './support/certificates.js';
import { sql } from './support/inside.js';
import { afterTest, newDownstream, problem, World } from './support/world.js';

test('content that holds a stored credential is refused and alerted', async () => {
  const world = await World.create(({ tools }) => {
    const tool = tools.find(({ name }) => name === 'notes.add');
    Object.assign(tool, { attachments: ['file'] }).arguments.properties.file = {};
  });
  const [{ workload }, alerts] = [await world.task(), await world.events('alerts')];
  const later = `later-${randomUUID()}`;
  await world.admin.putSecret('short', { value: 'customer', destination: world.shop.url });
  expect(await workload.send(note(`The customers said ${later}`))).toMatchObject({ status: 'succeeded' });
  await world.admin.putSecret('later', { value: later, destination: world.shop.url });

  const file = await workload.contents.upload(Buffer.from(`KEY=${btoa(world.secret)}`), { name: 'env' });
  const replies = await Promise.all(
    [note(later), note(encodeURIComponent(world.secret)), note('See the file.', { file })].map((intent) =>
      world.expectDenied(workload.send(intent), 'credential_in_content', 1),
    ),
  );
  await eventually(() => alerts.length === 3);
  const messages = replies.map(
    ({ intentId }) => alerts.find(({ data }) => data.intentId === intentId).data.reason.message,
  );
  expect(messages).toEqual([
    expect.stringContaining('the secret later in the arguments'),
    expect.stringContaining('the secret shop-key in the arguments'),
    expect.stringContaining('the secret shop-key in the attachment'),
  ]);
  for (const value of [later, world.secret.slice(0, 30)])
    expect(JSON.stringify([alerts, replies.map(({ reason }) => reason)])).not.toContain(value);
});

test('a revoked secret is erased, lists what was in flight, and can be set anew', async () => {
  const world = await World.create(({ connectors }) => {
    connectors[0].reviewOwner = 'rep';
    connectors.push({ ...connectors[0], id: 'crm', auth: { kind: 'bearer', secret: 'crm-key' } });
    connectors.push({ ...connectors[0], id: 'own', auth: { kind: 'writ' } });
  });
  const [{ credentials }, { workload }] = [world.admin, await world.task()];
  const set = (name) => world.admin.putSecret(name, { value: randomUUID(), destination: world.shop.url });
  expect(await credentials.shared({ limit: 1 }).all()).toMatchObject([
    { connector: 'crm', secrets: [{ status: 'unset' }] },
    { connector: 'shop', reviewOwner: 'rep', secrets: [{ name: 'shop-key', version: 1, ageDays: 0 }] },
  ]);
  await expect(world.rep.credentials.revoke({ kind: 'tenant', reason: 'x' })).rejects.toMatchObject({
    status: 403,
  });
  for (const kind of ['secret', 'connector', 'user', 'tenant'])
    await expect(credentials.revoke({ kind, id: 'typo', reason: 'x' })).rejects.toMatchObject({
      status: 404,
    });

  const release = world.shop.hold();
  const sent = workload.send(note());
  await eventually(() => world.shop.received.length === 1);
  await Promise.all([set('shop-key'), set('crm-key')]);
  const revoked = await credentials.revoke({ kind: 'connector', id: 'shop', reason: 'Leaked' });
  expect(revoked).toMatchObject({ secrets: ['shop-key'], connections: 0 });
  const statuses = await eventually(async () => {
    const all = await Promise.all(
      revoked.revocations.map((id) => world.admin.revocation(id).catch(() => ({}))),
    );
    return all.every(({ settled }) => settled) && all;
  });
  release();
  expect(statuses).toMatchObject([
    { target: 'secret/shop-key/2', inFlight: [] },
    { target: 'secret/shop-key/1', inFlight: [{ intentId: (await sent).intentId }] },
  ]);
  await world.expectDenied(workload.send(read()), 'credential_unavailable', 1);
  expect(await sql('SELECT name FROM credentials.secrets WHERE tenant = $1', [world.tenant])).toEqual([
    { name: 'crm-key' },
  ]);

  expect(await set('shop-key')).toMatchObject({ version: 3 });
  expect(await workload.send(read())).toMatchObject({ status: 'succeeded' });

  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('root', { roles: ['admin'] }) };
  const writ = async (command) =>
    (await launch(['credentials', ...command.split(' ')], { env }).finished).stdout;
  const whole = JSON.parse(await writ('revoke tenant --reason drill --json'));
  expect(whole.secrets).toEqual(['crm-key', 'shop-key']);
  expect(await writ('shared')).toContain('shop-key (revoked)');
  expect(await credentials.revocations().all()).toEqual([whole, await credentials.revocation(revoked.id)]);
});

test('a PEM secret is checked when it is set, and never goes into a header', async () => {
  const world = await World.create();
  const authority = newCertificateAuthority();
  const [one, other] = [authority.client(), authority.client()];
  const set = (value) => world.admin.putSecret('shop-key', { value, destination: world.shop.url });
  for (const [value, why] of [
    [one.cert, 'one private key'],
    [one.cert + other.key, 'not that of its first certificate'],
    ['two\nlines', 'no line break'],
  ])
    await expect(set(value)).rejects.toMatchObject(problem(400, 'invalid_request', why));
  await set(one.pem);
  await world.expectDenied((await world.task()).workload.send(read()), 'credential_unavailable');
});

test('an intent whose issuer does not answer is parked, and delays no other', async () => {
  const issuer = await newDownstream();
  const release = issuer.hold();
  afterTest(release);
  const world = await World.create(({ connectors, tools }) => {
    const auth = { kind: 'client_credentials', issuer: issuer.url, clientId: 'writ', secret: 'client' };
    connectors.push({ ...connectors[0], id: 'slow', auth });
    tools[0].connector = 'slow';
  });
  await world.admin.connections.putClientSecret('client', {
    value: randomUUID(),
    destination: issuer.url,
    tokenDestinations: [world.shop.url],
  });
  const { workload } = await world.task();
  const ending = new AbortController();
  afterTest(() => ending.abort());
  workload.send(read(), { signal: ending.signal }).catch(() => undefined);
  const parked = () => sql('SELECT 1 FROM credentials.parked WHERE lane = $1', [`${world.tenant}/slow`]);
  await eventually(async () => (await parked()).length === 1);
  expect(await workload.send(note())).toMatchObject({ status: 'succeeded' });

  await world.admin.credentials.revoke({ kind: 'secret', id: 'client', reason: 'The issuer is gone.' });
  release();
  await eventually(async () => (await parked()).length === 0);
  expect(world.shop.received).toHaveLength(1);
});
