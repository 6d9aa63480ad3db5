import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Receiver, requestMcpToken, Subscriber, verifyEvidence } from '#client';
import { SERVICES } from '#contracts';
import { generateKey, readSignature, Signer, vouchFor } from '#crypto';
import { commandsOf, runCommands } from '../docs/pages.js';
import { note, refund } from '../e2e/support/bundle.js';
import { deadLetters, freeze, restart, signerOf, sql, tap } from '../e2e/support/inside.js';
import { connectMcp, overHttp } from '../e2e/support/mcp-client.js';
import { afterTest, World } from '../e2e/support/world.js';
import { aChange, aRevocation } from '../support/fixtures.js';
import { describeNeeding, eventually, startStack, temporaryDirectory, writ } from '../support/stack.js';
import { NEEDS_VAULT, startVault } from '../support/vault.js';

// The stack is this spec's own, and the shared helpers are pointed at it.
const [shared, directory] = [process.env.WRIT_TEST_DIR, temporaryDirectory()];
let stack;
beforeAll(async () => {
  stack = await startStack(['--embedded'], { directory });
  process.env.WRIT_TEST_DIR = directory;
});
afterAll(async () => {
  process.env.WRIT_TEST_DIR = shared;
  await stack?.stop();
  rmSync(directory, { recursive: true });
});

const read = (name) => JSON.parse(readFileSync(join(directory, `${name}.json`), 'utf8'));
const logOf = (service) => readFileSync(join(directory, 'logs', `${service}.log`), 'utf8');
function replace(name, content) {
  writeFileSync(join(directory, 'draft'), JSON.stringify(content));
  renameSync(join(directory, 'draft'), join(directory, `${name}.json`));
}
async function keys(...args) {
  const { code, stdout, stderr } = await writ(['keys', ...args, '--dir', directory, '--json']);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
const keysInUse = async () => (await keys('list')).flatMap(({ kid, values }) => (values ? [kid] : []));
const metricsOf = async (service) =>
  (await fetch(`http://127.0.0.1:${read('ports')[`${service}-1`]}/metrics`)).text();
const published = async (world) => (await world.http('GET', '/.well-known/jwks.json')).body;
const signsWithItsFile = (service) =>
  eventually(async () =>
    (await metricsOf(service)).includes(`use="sign",kid="${read(`keys/${service}`).kid}"`),
  );

/** Sends calls until the function that this returns is called, which expects that each took effect once. */
function traffic(world, task) {
  const replies = [];
  let going = true;
  afterTest(() => (going = false));
  const senders = [1, 2].map(async () => {
    while (going) replies.push(await world.send(task, note(randomUUID())));
  });
  return async () => {
    const sofar = replies.length;
    await eventually(() => replies.length >= sofar + 4);
    going = false;
    await Promise.all(senders);
    expect(replies.filter(({ status }) => status !== 'succeeded')).toEqual([]);
    const notes = world.shop.received.filter(({ url }) => url.endsWith('/notes'));
    expect(notes.map(({ headers }) => headers.authorization)).toEqual(
      replies.map(() => `Bearer ${world.secret}`),
    );
  };
}

test('every key rotates under traffic, with no restart, while an approval waits', async () => {
  const world = await World.create();
  const task = await world.task();
  const waiting = await world.propose(task, refund());
  const [pids, before] = [stack.connection().pids, read('keys/keyring').keys];
  const mcp = await requestMcpToken(world.url, { grant: { id: task.grant.id, key: task.key } });
  const others = () => ['gateway', 'voucher', 'issuer'].map((name) => read(`keys/${name}`).kid);
  const [otherKids, finish] = [others(), traffic(world, task)];

  symlinkSync(directory, join(directory, '.writ'));
  await runCommands(commandsOf('docs/how-to/keys.md', 'On a local stack'), { cwd: directory });
  await Promise.all(SERVICES.map(signsWithItsFile));
  await eventually(async () => expect(await keysInUse()).toEqual([read('keys/master').kid]));
  await keys('prune', 'master', '--now');
  await waiting.approve();
  const reply = await waiting.outcome;
  await finish();

  expect(reply.status).toBe('succeeded');
  expect((await world.record(reply)).outcome.status).toBe('succeeded');
  expect(world.shop.received.filter(({ url }) => url.endsWith('/refunds'))).toHaveLength(1);
  const retired = before.map((key) => ({ ...key, retiredAt: expect.any(String), key_ops: [] }));
  const { keys: listed } = await published(world);
  expect(listed).toEqual(expect.arrayContaining(retired));
  expect(listed).toHaveLength(2 * before.length);
  await connectMcp(overHttp(mcp.resource, mcp.token));
  await keys('prune', 'gateway', '--now');
  expect((await world.http('POST', '/mcp', { token: mcp.token, body: {} })).status).toBe(401);
  expect(stack.connection().pids).toEqual(pids);

  await world.admin.revoke({ kind: 'task', id: task.grant.task, reason: 'A test' });
  await world.expectDenied(world.send(task, note()), 'revoked', world.shop.received.length);

  await keys('rotate', 'issuer');
  expect((await world.http('GET', '/v1/me', { token: await world.token('rep') })).status).toBe(200);
  expect(others().filter((kid) => otherKids.includes(kid))).toEqual([]);
});

test('a retired key verifies what came before, and nothing that is signed with it later', async () => {
  const world = await World.create(({ connectors }) => void (connectors[0].auth = { kind: 'writ' }));
  const [task, refuse] = [await world.task(), await deadLetters(world)];
  const [held, decisions] = [
    await tap(world, 'internal.held'),
    await tap(world, `decisions.${world.tenant}`),
  ];
  const old = Object.fromEntries(SERVICES.map((service) => [service, signerOf(service)]));
  const exported = async () => (await text(await world.admin.ledger.evidence())).trimEnd().split('\n');
  await world.record(await world.send(task, note()));
  const [waiting, earlyExport] = [await world.propose(task, refund()), await exported()];

  // This call stays unread on its topic until the keys are retired.
  const thaw = freeze('credentials');
  const unread = world.send(task, note());
  await eventually(() => decisions.length === 3);
  await keys('rotate', 'signing');
  thaw();
  await world.record(await unread);

  // Each of these has the dates of a genuine one from before.
  const { dossier } = JSON.parse(held[0]);
  const decision = JSON.parse(dossier.documents[0].payload);
  const documents = [old.policy.sign({ ...decision, verdict: 'allow', requirements: [] })];
  const value = JSON.stringify({ dossier: { ...dossier, documents } });
  for (const signature of [undefined, old.policy.signBytes(value)])
    expect((await refuse({ topic: 'writ.internal.cleared', value, signature })).message).toContain('retired');

  const revocation = aChange('revocation', aRevocation('task', task.grant.task), { tenant: world.tenant });
  const { payload, signature } = old.grants.sign({ ...revocation, at: decision.at });
  await world.bus.publish([{ topic: 'writ.internal.authority', key: 'late', value: payload, signature }]);
  await restart('policy');
  await waiting.approve();
  await world.record(await waiting.outcome);
  expect(await task.workload.send(note())).toMatchObject({ status: 'succeeded' });
  expect(world.shop.received.filter(({ url }) => url.endsWith('/refunds'))).toHaveLength(1);
  await world.expectDenied(
    task.workload.send(refund('5', { text: world.secret })),
    'credential_in_content',
    4,
  );

  const [events, forgeries] = [[], []];
  const event = old.policy.sign({ ...JSON.parse(decisions[0]), id: 'late' });
  await world.bus.publish([
    { topic: `writ.decisions.${world.tenant}`, value: event.payload, signature: event.signature },
  ]);
  const { url, bus, tenant } = world;
  const subscriber = new Subscriber({ url, bus, tenant, onForged: ({ reason }) => forgeries.push(reason) });
  await subscriber.subscribe('decisions', ({ id }) => void events.push(id), { from: 'start' });
  await eventually(() => forgeries.length > 0);
  expect(forgeries).toEqual([expect.stringContaining('retired')]);
  expect(events).toContain(JSON.parse(decisions[0]).id);
  expect(events).not.toContain('late');

  const receiver = new Receiver({ issuer: url, tenant, audience: 'shop-api' });
  const claims = await receiver.verify(world.shop.received[0].headers.authorization);
  await expect(
    receiver.verify(old.credentials.signJwt('at+jwt', { ...claims, sub: 'root' })),
  ).rejects.toThrow('retired');

  const [trust, lines] = [{ keys: await published(world) }, await exported()];
  for (const genuine of [earlyExport, lines])
    expect((await verifyEvidence(genuine, trust)).faults).toEqual([]);
  const head = JSON.parse(lines[0]);
  const headedBy = (change) => {
    const checkpoint = old.audit.sign({ ...JSON.parse(head.checkpoint.payload), ...change });
    return verifyEvidence([JSON.stringify({ ...head, checkpoint }), ...lines.slice(1)], trust);
  };
  await expect(headedBy({})).rejects.toThrow('retired');
  expect((await headedBy({ at: decision.at })).faults[0].message).toContain('retired');

  const fresh = await world.propose(task, refund('6'));
  const genuine = await eventually(() => held.find((each) => each.includes(fresh.intentId)) ?? false);
  const message = JSON.parse(genuine);
  message.dossier.summaries = message.dossier.summaries.map((each) =>
    old.policy.sign(JSON.parse(each.payload)),
  );
  const forged = { topic: 'writ.internal.held', value: JSON.stringify(message) };
  expect((await refuse(forged)).message).toContain('retired');
  await fresh.reject();
  await fresh.outcome;
});

test.each([
  ['that had prepared', true],
  ['that had not', false],
])('what a replica %s appends after its key was retired is kept', async (_, isPrepared) => {
  const world = await World.create();
  const task = await world.task();
  const file = read('keys/grants');
  await keys('rotate', 'grants', '--step', 'prepare');
  const [{ next }, keyring, retiredAt] = [
    read('keys/grants'),
    read('keys/keyring'),
    new Date().toISOString(),
  ];
  if (!isPrepared) replace('keys/grants', file);
  await world.admin.revoke({ kind: 'task', id: task.grant.task, reason: 'A test' });

  // The files of a rotation that was activated before that revocation arrive only now.
  replace('keys/grants', next);
  replace('keys/keyring', {
    ...keyring,
    keys: keyring.keys.map((key) => (key.kid === file.kid ? { ...key, retiredAt } : key)),
  });
  await restart('policy');
  await eventually(async () => (await task.workload.preview(note())).reason.code === 'revoked');
});

test('dispatch opens what was sealed to a previous key', async () => {
  const world = await World.create();
  const task = await world.task();
  // Credentials goes on sealing to the old key for as long as the keyring names no other.
  const old = read('keys/sealing');
  const previous = [{ key: old, retiredAt: new Date().toISOString() }];
  replace('keys/sealing', { ...(await generateKey('X25519')), previous });
  afterTest(() => replace('keys/sealing', old));
  expect(await world.send(task, note())).toMatchObject({ status: 'succeeded' });
  expect(world.shop.received[0].headers.authorization).toBe(`Bearer ${world.secret}`);
});

test("a revocation under a key that the keyring lacks stops all decisions, and a stranger's stops nothing", async () => {
  const world = await World.create();
  const task = await world.task();
  const revokeWith = (key) => {
    const revocation = aRevocation('task', task.grant.task);
    const { payload, signature } = new Signer(key, key.kid).sign(
      aChange('revocation', revocation, { tenant: world.tenant }),
    );
    expect(readSignature(signature).kid).toBe(key.kid);
    return world.bus.publish([{ topic: 'writ.internal.authority', key: key.kid, value: payload, signature }]);
  };

  const stranger = await generateKey();
  await revokeWith({ ...stranger, voucher: vouchFor(stranger.kid, stranger) });
  expect(await world.send(task, note())).toMatchObject({ status: 'succeeded' });

  // The key is Writ's, but the keyring that lists it has not reached the replicas.
  const key = await generateKey();
  await revokeWith({ ...key, voucher: vouchFor(key.kid, read('keys/voucher')) });
  const outcome = world.send(task, note());
  await eventually(() => logOf('policy').includes(`does not list Writ's key ${key.kid}`));
  const keyring = read('keys/keyring');
  keyring.keys.push({ ...key, d: undefined, use: 'sig', service: 'grants' });
  replace('keys/keyring', keyring);
  await world.expectDenied(outcome, 'revoked', 1);
});

test('rewrapping covers any table, passes a broken value, and the old key stays while that needs it', async () => {
  const world = await World.create();
  const old = read('keys/master').kid;
  await sql(`CREATE TABLE credentials."more values" AS
               SELECT encrypted FROM credentials.secrets WHERE tenant = '${world.tenant}'
               UNION ALL VALUES (NULL), ('${old} broken');
             ALTER TABLE credentials."more values" OWNER TO credentials`);
  const thaw = freeze('credentials');
  await keys('rotate', 'master');
  expect(await keysInUse()).toEqual([old]);
  thaw();

  await eventually(async () =>
    expect(await metricsOf('credentials')).toContain(`writ_master_key_values{key="${old}"} 1\n`),
  );
  await expect(keys('prune', 'master', '--now')).rejects.toThrow(`still under ${old}`);
  await sql(`DELETE FROM credentials."more values" WHERE encrypted = '${old} broken'`);
  expect(await keys('prune', 'master', '--now')).toMatchObject([{ state: 'active' }]);
  expect(await world.send(await world.task(), note())).toMatchObject({ status: 'succeeded' });
});

describeNeeding(NEEDS_VAULT, 'with a transit engine', () => {
  test('stored values move from the file to Vault, and follow its rotation under traffic', async () => {
    const vault = await startVault();
    afterTest(vault.stop);
    const world = await World.create();
    const task = await world.task();
    await stack.stop();
    const env = { ...vault.env, WRIT_MASTER_KEY_SOURCE: 'transit', WRIT_TRANSIT_CACHE_SECONDS: '1' };
    stack = await startStack([], { directory, env });
    const finish = traffic(world, task);

    await eventually(async () => expect(await keysInUse()).toEqual(['transit/writ/v1']));
    await keys('rotate', 'master');
    await keys('prune', 'master', '--now');
    await vault.write('transit/keys/writ/rotate');
    await eventually(async () => expect(await keysInUse()).toEqual(['transit/writ/v2']));
    await vault.write('transit/keys/writ/config', { min_decryption_version: 2 });
    await finish();
    expect(logOf('credentials')).not.toContain(readFileSync(env.WRIT_TRANSIT_TOKEN_FILE, 'utf8').trim());
  });
});
