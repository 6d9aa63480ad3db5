import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { generateWorkloadKey, verifyEvidence } from '#client';
import { LIMITS, MIB } from '#contracts';
import { generateMasterKey } from '#crypto';
import { note, on, read, refund } from '../e2e/support/bundle.js';
import { freeze, sql } from '../e2e/support/inside.js';
import { afterTest, problem, World } from '../e2e/support/world.js';
import { connection, describeKafka, eventually, startStack } from '../support/stack.js';

// Within a test, rates of a month do not fill again, so every count is exact.
const [INTENTS, REQUESTS, PARKED] = [40, 30, 34];
const env = {
  NODE_OPTIONS: '--max-old-space-size=256',
  WRIT_INTENT_RATE: `${INTENTS}/30d`,
  WRIT_REQUEST_RATE: `${REQUESTS}/30d`,
  WRIT_MAX_GRANTS_PER_TASK: '4',
  WRIT_MAX_GRANTS_PER_TENANT: '6',
  WRIT_MAX_CONSENTS_PER_PERSON: '2',
  WRIT_MAX_CONSENTS_PER_TENANT: '3',
  WRIT_MAX_PENDING_PER_TENANT: '3',
  WRIT_MAX_PARKED_PER_CONNECTOR: String(PARKED),
  WRIT_BODY_MEMORY_MIB: '50',
};

const SUCCEEDED = { status: 'succeeded' };
const reason = 'A test';
const limited = (detail) => problem(429, 'limit_exceeded', detail);
const denial = (detail) => ({
  status: 'denied',
  reason: { code: 'limit_exceeded', message: expect.stringContaining(detail) },
});
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const statusesOf = async (answers) => (await Promise.all(answers)).map(({ status }) => status).sort();

/** Makes the calls at once, and sorts them into those that passed and the errors of the others. */
async function race(length, call) {
  const tries = await Promise.allSettled(times(length, call));
  return {
    passed: tries.flatMap(({ value }) => value ?? []),
    refused: tries.flatMap(({ reason }) => reason ?? []),
  };
}

/** Publishes that many calls, and lists their replies as they come. */
function flood(world, task, length) {
  const replies = [];
  const all = Promise.all(times(length, async () => replies.push(await world.send(task, note()))));
  return { replies, all };
}

/** Another tenant, with how to see one of its intents through, by way of the bus. */
async function newBystander() {
  const world = await World.create();
  const task = await world.task();
  return async () => expect(await world.send(task, note())).toMatchObject(SUCCEEDED);
}

/** Every one of the tenant's intents has a record that verifies, and every decision replays. */
async function expectAudited(world, length) {
  const sealed = () => sql('SELECT FROM ledger.records WHERE tenant = $1', [world.tenant]);
  await eventually(async () => expect(await sealed()).toHaveLength(length));
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  const lines = (await text(await world.admin.ledger.evidence())).trimEnd().split('\n');
  expect(await verifyEvidence(lines, { keys })).toMatchObject({ faults: [], counts: { whole: length } });
  expect(await world.admin.reports.replay({}, () => {})).toMatchObject({ different: 0 });
}

let stack;
afterAll(() => stack?.stop());

describeKafka('a stack with low limits and 256 MiB of heap for each process', () => {
  let pids, ports;
  const urlOf = (service) => `http://127.0.0.1:${ports[`${service}-1`]}`;
  const isReady = async (url) => (await fetch(`${url}/readyz`)).ok;

  beforeAll(async () => {
    stack = await startStack(['--kafka'], { env });
    process.env.WRIT_TEST_DIR = stack.directory;
    ({ pids } = connection());
    ports = JSON.parse(readFileSync(join(stack.directory, 'ports.json'), 'utf8'));
  }, 240_000);

  test('past its rate, an intent on the bus is denied and audited, one over HTTP gets 429, and a repeat its answer', async () => {
    const [world, bystander] = await Promise.all([World.create(), newBystander()]);
    const [task, revoked] = [await world.task(), await world.task()];
    await world.rep.revoke({ kind: 'grant', id: revoked.grant.id, reason });
    const first = task.workload.sign(note());
    const { intentId } = await task.workload.send(first);

    // Neither forgeries, nor repeats, nor a revoked workload spend any of it.
    const post = (signed) => world.post('/v1/intents', signed);
    const forged = { ...first, payload: `${first.payload} ` };
    expect(new Set(await statusesOf(times(INTENTS, () => post(forged))))).toEqual(new Set([401]));
    expect(new Set(await statusesOf(times(INTENTS, () => post(first))))).toEqual(new Set([200]));
    expect(await statusesOf(times(INTENTS + 1, () => post(revoked.workload.sign(note()))))).toEqual([
      ...Array(INTENTS).fill(200),
      429,
    ]);
    for (const length of [19, 20]) await flood(world, task, length).all;
    expect(world.shop.received).toHaveLength(INTENTS);

    expect(await world.send(task, note())).toMatchObject(denial('40 intents per 30d'));
    const refused = await post(task.workload.sign(note()));
    expect(refused).toMatchObject({ status: 429, body: { code: 'limit_exceeded' } });
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(60_000);
    for (const reply of [await world.send(task, first), await task.workload.send(first)])
      expect(reply).toMatchObject({ ...SUCCEEDED, intentId });
    await bystander();
    expect(world.shop.received).toHaveLength(INTENTS);
    await expectAudited(world, 2 * INTENTS + 1);
  });

  test('past its rate a request gets 429, but no repeat does, and nothing that takes authority away', async () => {
    const world = await World.create();
    const token = await world.token('rep');
    const task = await world.task();
    const terms = {
      agent: 'assistant',
      tools: ['refunds.create'],
      resources: ['order:o-1'],
      expiresIn: '1h',
      limits: { calls: 1, each: { amount: '50', currency: 'AUD' } },
    };
    const consent = await world.rep.consents.give(terms);
    const plan = { tools: terms.tools, resources: ['order:o-2'], limits: terms.limits };
    const proposed = await task.workload.plans.propose(plan, 'p');
    const { publicKey: key } = await generateWorkloadKey();
    const delegation = {
      agent: 'specialist',
      permissions: on('order:*'),
      maxEffect: 'read',
      expiresIn: '1h',
      key,
    };
    const delegate = (id) => task.workload.createDelegation(delegation, { id });
    const child = await delegate('d');

    const list = (path, given = token) => world.http('GET', path, { token: given });
    await Promise.all(times(REQUESTS, () => list('/v1/tasks', `${token.slice(0, -8)}AAAAAAAA`)));
    expect(await statusesOf(times(REQUESTS, () => list('/v1/tasks')))).toEqual([
      ...Array(REQUESTS - 1).fill(200),
      429,
    ]);
    expect((await list('/v1/tasks')).headers.get('retry-after')).toMatch(/^\d+$/);
    expect(await race(REQUESTS, () => task.workload.authority.introspect())).toMatchObject({
      passed: { length: REQUESTS - 1 },
      refused: [limited('30 requests per 30d')],
    });
    await expect(delegate('new')).rejects.toMatchObject(limited('requests per'));
    expect(await delegate('d')).toEqual(child);

    expect((await statusesOf(times(REQUESTS, () => list('/v1/consents')))).at(-1)).toBe(429);
    const spare = await race(REQUESTS, () => task.workload.plans.propose({ ...plan, tools: ['none'] }));
    expect(spare.refused.map(({ status }) => status)).toContain(429);
    expect(await task.workload.plans.propose(plan, 'p')).toEqual(proposed);

    await task.workload.approvals.cancel('any');
    await world.rep.consents.withdraw(consent.id);
    const { id } = await world.rep.revoke({ kind: 'grant', id: child.id, reason });
    await eventually(async () => (await world.rep.revocation(id)).settled);
    const stop = await world.admin.directory.stopAgents({ kind: 'tenant', reason });
    await eventually(async () => (await world.admin.directory.stop(stop.id)).settled);
    await world.putUser('rep', { active: false });
    expect(await task.workload.send(read())).toMatchObject({ reason: { code: 'principal_inactive' } });
  });

  test("a workload that delegates in a loop fills only its task's share of the live grants, until it is revoked", async () => {
    const world = await World.create();
    const looping = await world.task();
    expect(await race(8, () => world.delegate(looping))).toMatchObject({
      passed: { length: 3 },
      refused: Array(5).fill(limited('This task or schedule is at its limit of 4 live grants')),
    });
    const other = await world.task();
    await world.delegate(other);
    await expect(world.delegate(other)).rejects.toMatchObject(limited('The tenant is at its limit of 6'));
    await expect(world.task()).rejects.toMatchObject(limited('The tenant is at its limit of 6'));

    await world.rep.revoke({ kind: 'task', id: looping.grant.task, reason });
    // Each try spends of the rate, which is low here.
    await eventually(() => new Promise((resolve) => setTimeout(resolve, 1000)).then(() => world.task()));
    expect((await race(5, () => world.task())).passed).toHaveLength(3);
  });

  test('standing consents and pending approvals are capped, and an answer makes room', async () => {
    const world = await World.create();
    const terms = { agent: 'clerk', tools: ['messages.send'], resources: ['order:o-1'], expiresIn: '1h' };
    const colleague = await world.person('colleague');
    const { passed, refused } = await race(3, () => world.rep.consents.give(terms));
    expect(refused).toMatchObject([limited('One person may have 2')]);
    await colleague.consents.give(terms);
    await expect(colleague.consents.give(terms)).rejects.toMatchObject(limited('The tenant may have 3'));
    await world.rep.consents.withdraw(passed[0].id);
    await colleague.consents.give(terms);

    const [task, theirs] = [await world.task(), await world.task({}, colleague)];
    const plan = { tools: terms.tools, resources: ['order:o-2'], limits: { calls: 1 } };
    const { id, fingerprint } = await task.workload.plans.propose(plan);
    const waiting = [task, theirs].map((holder) => holder.workload.sign(refund()));
    for (const intent of waiting) await world.post('/v1/intents', intent);
    const pending = () => sql(`SELECT FROM approvals.requests WHERE tenant = $1`, [world.tenant]);
    await eventually(async () => expect(await pending()).toHaveLength(2));
    expect(await world.send(theirs, refund())).toMatchObject(denial('the tenant is at its limit of 3'));
    await expect(theirs.workload.plans.propose(plan)).rejects.toMatchObject(limited('its limit of 3'));
    await world.rep.consents.rejectPlan(id, { fingerprint });
    expect(await theirs.workload.plans.propose(plan)).toMatchObject({ status: 'pending' });
  });

  test("a flood at a hung connector is cut off at the limit, and another tenant's intent overtakes all that waits", async () => {
    const [world, bystander] = await Promise.all([World.create(), newBystander()]);
    const release = world.shop.hold();
    const { replies, all } = flood(world, await world.task(), 300);
    await eventually(() => world.shop.received.length === 32);
    await bystander();
    await eventually(() => replies.length === 300 - PARKED);
    await bystander();
    const denied = (detail) => replies.filter(({ reason }) => reason.message.includes(detail));
    expect(denied('intents per')).toHaveLength(300 - INTENTS);
    expect(denied('waiting or under way')).toMatchObject(Array(INTENTS - PARKED).fill(denial('of 34 calls')));
    expect(world.shop.received).toHaveLength(32);

    release();
    await all;
    expect(replies.slice(-PARKED)).toMatchObject(Array(PARKED).fill(SUCCEEDED));
    expect(world.shop.received).toHaveLength(PARKED);
    await expectAudited(world, 300);
  });

  test("so is a flood whose credential is out of reach, and another tenant's intent overtakes that too", async () => {
    const world = await World.create();
    // Under another master key, only the secrets that were stored before are out of reach.
    const file = join(stack.directory, 'keys', 'master.json');
    const original = readFileSync(file);
    const release = () => writeFileSync(file, original);
    afterTest(release);
    writeFileSync(file, JSON.stringify(generateMasterKey()));
    const bystander = await newBystander();
    const { replies, all } = flood(world, await world.task(), INTENTS);
    await eventually(() => replies.length === INTENTS - PARKED);
    await bystander();
    expect(replies).toMatchObject(Array(INTENTS - PARKED).fill(denial('waiting for a credential')));

    release();
    await all;
    expect(world.shop.received).toHaveLength(PARKED);
    await expectAudited(world, INTENTS);
  });

  test('uploads beyond the room for them are refused, while intents and revocations pass', async () => {
    const world = await World.create();
    const task = await world.task();
    const bytes = Buffer.alloc(LIMITS.attachmentBytes);
    const path = `/v1/contents/sha256:${'0'.repeat(64)}`;
    for (const url of [world.url, urlOf('policy')]) {
      // Each stops a byte short, so only two fit, and none of those that fit is answered.
      const answers = [];
      const uploads = times(12, () => {
        const upload = request(url + path, { method: 'PUT', headers: { 'content-length': bytes.length } });
        upload.on('error', () => {}).write(bytes.subarray(1));
        return upload.on('response', async (response) =>
          answers.push([response.headers['retry-after'], (await json(response)).code]),
        );
      });
      await eventually(() => answers.length >= 10);
      expect(new Set(answers.map(String))).toEqual(new Set(['1,limit_exceeded']));
      expect(await task.workload.send(note('x'.repeat(200_000)))).toMatchObject(SUCCEEDED);
      await world.admin.revoke({ kind: 'session', id: url, reason });
      for (const upload of uploads) upload.destroy();
    }
    expect(await eventually(() => task.workload.contents.upload(bytes, { name: 'all' }))).toMatchObject({
      size: bytes.length,
    });
  });

  test('bodies that are too large, too deep or of too many parts are refused by name', async () => {
    const world = await World.create();
    const token = await world.token('root', { roles: ['policy-admin'] });
    const tools = (item, length) => `{"tools":[${Array(length).fill(item)}]}`;
    for (const [type, body, status, cause] of [
      ['json', 'x'.repeat(LIMITS.bundleBytes + 1), 413, 'at most 6291456 bytes'],
      ['json', '['.repeat(6 * MIB), 400, 'nested more than 64'],
      ['json', tools('{}', 2_000_000), 400, 'more than 400000 values'],
      ['json', tools('{}', LIMITS.jsonValues - 2), 400, 'tools[0].name: is required'],
      ['yaml', '['.repeat(6 * MIB), 400, 'nested more than 64'],
      ['yaml', tools(0, 3_000_000), 413, 'Send it as JSON'],
      ['yaml', tools(0, 33_000), 400, 'tools[0]'],
    ]) {
      const headers = { 'content-type': `application/${type}` };
      expect(await world.http('PUT', '/v1/bundle', { token, body, headers })).toMatchObject({
        status,
        body: { detail: expect.stringContaining(cause) },
      });
    }
  });

  test('through all of that, no process was restarted', () => {
    expect(readFileSync(`/proc/${pids.policy[0]}/environ`, 'utf8')).toContain(env.NODE_OPTIONS);
    expect(connection().pids).toEqual(pids);
  });

  /** Sends SIGTERM. Resolves once the service is draining, with how to await its clean end and its successor. */
  async function terminate(service) {
    const [pid] = connection().pids[service];
    process.kill(pid, 'SIGTERM');
    await eventually(async () => !(await isReady(urlOf(service)).catch(() => false)));
    return async () => {
      await eventually(() => expect(stack.output()).toContain(`${service} ended (`));
      const log = readFileSync(join(stack.directory, 'logs', `${service}.log`), 'utf8');
      expect(stack.output() + log.slice(-2000)).toContain(`${service} ended (exit code 0)`);
      await eventually(() => isReady(urlOf(service)));
    };
  }

  test('on SIGTERM, policy answers a waiting request, and dispatch finishes an open call', async () => {
    const world = await World.create();
    const task = await world.task();
    const release = world.shop.hold();
    const intent = task.workload.sign(note());
    const waiting = world.post('/v1/intents', intent, { prefer: 'wait=60' });
    await eventually(() => world.shop.received.length === 1);

    const draining = await Promise.all(['policy', 'dispatch'].map(terminate));
    expect(await waiting).toMatchObject({ status: 202, body: { requestId: intent.requestId } });
    release();
    await Promise.all(draining.map((restarted) => restarted()));
    expect(await task.workload.send(intent)).toMatchObject(SUCCEEDED);
    expect(world.shop.received).toHaveLength(1);
  });

  test('while Kafka is frozen, whatever decides is alive but not ready, and afterwards it is ready again', async () => {
    const urls = [
      connection().url,
      ...['grants', 'policy', 'approvals', 'credentials', 'dispatch'].map(urlOf),
    ];
    const probe = (path) => statusesOf(urls.map((url) => fetch(url + path)));
    const thaw = freeze('kafka');
    expect(await probe('/readyz')).toEqual(Array(6).fill(503));
    expect(await probe('/healthz')).toEqual(Array(6).fill(200));
    thaw();
    await eventually(async () => expect(await probe('/readyz')).toEqual(Array(6).fill(200)));
  });
});
