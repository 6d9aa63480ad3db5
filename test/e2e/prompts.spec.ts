// The life cycle that everything a person answers has in common, run against each kind.
import { randomUUID } from 'node:crypto';
import { createLocalJWKSet, flattenedVerify } from 'jose';
import { eventually } from '../support/stack.js';
import { on, refund } from './support/bundle.js';
import { unasked } from './support/consents.js';
import { json } from './support/downstream.js';
import { deadLetters, signerOf, sql } from './support/inside.js';
import { transmitterOf } from './support/transmitter.js';
import { afterTest, newDownstream, World } from './support/world.js';

const PRIVATE = 'private-words';
const OTHER_FINGERPRINT = `sha256:${'0'.repeat(64)}`;
const ASKER = { principal: 'rep', actor: 'assistant' };
const PRINCIPAL = { approver: 'rep', approvers: [{ user: 'rep' }] };

/** `open` makes a prompt that holds the private words, and gives what its webhook must say of it. */
const KINDS = {
  approval: {
    ...PRINCIPAL,
    route: 'approvals',
    yes: ['approve', 'approved'],
    expiry: ['approvals.requests', 'expires_at'],
    countsVotes: true,
    async open(world) {
      const held = await world.propose(
        await world.task(),
        refund('20.00', { order: PRIVATE, text: PRIVATE }),
      );
      held.outcome.catch(() => {});
      const { intentId, requestId } = held;
      const link = `${world.url}/console/approvals?intent=${intentId}`;
      return [held, { intentId, requestId, ...ASKER, tool: 'refunds.create', link }];
    },
  },
  plan: {
    ...PRINCIPAL,
    route: 'plans',
    yes: ['approve', 'approved'],
    expiry: ['approvals.plans', 'review_at'],
    async open(world) {
      const { workload, grant } = await world.task();
      const tools = ['messages.send'];
      const plan = { tools, resources: [`order:${PRIVATE}`], limits: { calls: 1 }, reason: PRIVATE };
      const link = `${world.url}/console/approvals`;
      return [await workload.plans.propose(plan), { task: grant.task, ...ASKER, tools, link }];
    },
  },
  extension: {
    ...PRINCIPAL,
    route: 'extensions',
    yes: ['confirm', 'confirmed'],
    expiry: ['grants.extensions', 'expires_at'],
    async open(world) {
      const { workload, grant } = await world.task({ permissions: on('order:o-1') });
      const wanted = { permissions: on(`order:${PRIVATE}`), reason: PRIVATE };
      return [await workload.authority.extend(wanted), { task: grant.task, ...ASKER }];
    },
  },
  elevation: {
    approver: 'boss',
    approvers: [{ tokenRole: 'admin' }],
    route: 'elevations',
    yes: ['approve', 'approved'],
    expiry: ['grants.elevations', 'expires_at'],
    async open({ rep }) {
      const wanted = {
        agent: 'assistant',
        permissions: on(`order:${PRIVATE}`),
        expiresIn: '1h',
        reason: PRIVATE,
      };
      return [await rep.access.requestElevation(wanted), { agent: 'assistant', requestedBy: 'rep' }];
    },
  },
  proposal: {
    approver: 'boss',
    approvers: [{ tokenRole: 'policy-admin' }],
    route: 'bundles/proposals',
    yes: ['confirm', 'confirmed'],
    field: 'digest',
    async open(world) {
      const { proposal } = await world.apply((bundle) => {
        bundle.tools[0].description = `${PRIVATE} ${randomUUID()}`;
        bundle.webhooks = [];
      });
      return [
        { ...proposal, fingerprint: proposal.digest },
        { base: proposal.base, proposedBy: 'root' },
      ];
    },
  },
};

const hook = ({ url }) => ({ url, networks: ['127.0.0.0/8'] });
const refusal = (status, code) => ({ status, body: { code } });
const FORBIDDEN = refusal(403, expect.stringMatching(/^(forbidden|consent_refused)$/));

async function worldWith(...receivers) {
  const world = await World.create((bundle) =>
    Object.assign(bundle, { webhooks: receivers.map(hook), changes: { confirm: true } }),
  );
  await world.putUser('boss');
  return world;
}

/** As the manual tells a receiver to check it. */
async function verified(world, { text, headers }) {
  const { keys } = (await world.http('GET', '/.well-known/jwks.json')).body;
  const [header, , signature] = headers['writ-signature'].split('.');
  await flattenedVerify(
    { protected: header, payload: Buffer.from(text).toString('base64url'), signature },
    createLocalJWKSet({ keys: keys.filter(({ service }) => service === 'approvals') }),
  );
  return JSON.parse(text);
}

const heardAt = ({ received }, { id }) =>
  eventually(() => received.find(({ body }) => body.id === `${id}/requested`) ?? false);

describe.each(Object.keys(KINDS))('a prompt of kind %s', (name) => {
  const { open, route, approver, approvers, expiry, countsVotes, field = 'fingerprint' } = KINDS[name];
  const [yes, agreed] = KINDS[name].yes;

  async function answer(world, { id, fingerprint }, verb, { user = approver, ...claims } = {}) {
    const token = await world.token(user, { roles: ['admin', 'policy-admin'], ...claims });
    return world.http('POST', `/v1/${route}/${id}/${verb}`, { token, body: { [field]: fingerprint } });
  }

  test('is announced by a signed webhook, and takes a yes only from its approver, for what they read', async () => {
    const chat = await newDownstream();
    const world = await worldWith(chat);
    const [prompt, details] = await open(world);
    const { id, fingerprint, expiresAt } = prompt;
    const misread = { id, fingerprint: OTHER_FINGERPRINT };

    const post = await heardAt(chat, prompt);
    expect(post.text).not.toContain(PRIVATE);
    expect(await verified(world, post)).toEqual({
      specversion: '1.0',
      type: `writ.${name}.requested.v1`,
      id: `${id}/requested`,
      source: '/writ/approvals',
      time: expect.any(String),
      tenant: world.tenant,
      data: { [`${name}Id`]: id, fingerprint, expiresAt, approvers, ...details },
    });
    if (details.link) expect((await fetch(details.link)).status).toBe(200);

    expect(await answer(world, prompt, yes, { tenant: 'elsewhere' })).toMatchObject(
      refusal(404, 'not_found'),
    );
    // Who may answer is checked first, so a stranger learns nothing about the fingerprint.
    expect([403, 404]).toContain((await answer(world, misread, yes, { user: 'root' })).status);
    for (const verb of [yes, 'reject'])
      expect(await answer(world, misread, verb)).toMatchObject(refusal(409, 'fingerprint_mismatch'));

    const taken = await answer(world, prompt, yes);
    expect(taken).toMatchObject({ status: 200, body: { status: agreed } });
    expect(await answer(world, prompt, yes)).toMatchObject(
      countsVotes ? refusal(409, 'not_pending') : { status: 200, body: taken.body },
    );
    expect(await answer(world, prompt, 'reject')).toMatchObject(refusal(409, 'not_pending'));
    expect(await answer(world, misread, yes)).toMatchObject(refusal(409, 'not_pending'));
  });

  test('keeps its first answer, expires by the clock, and takes no yes from a person at high risk', async () => {
    const world = await worldWith();
    const [rejected] = await open(world);
    const taken = await answer(world, rejected, 'reject');
    expect(taken).toMatchObject({ status: 200, body: { status: 'rejected' } });
    expect(await answer(world, rejected, 'reject')).toMatchObject(
      countsVotes ? refusal(409, 'not_pending') : { status: 200, body: taken.body },
    );
    expect(await answer(world, rejected, yes)).toMatchObject(refusal(409, 'not_pending'));

    const [raced] = await open(world);
    const race = await Promise.all([yes, 'reject'].map((verb) => answer(world, raced, verb)));
    expect(race.map(({ status }) => status).sort()).toEqual([200, 409]);

    if (expiry) {
      const [[late], [table, column]] = [await open(world), expiry];
      await sql(`UPDATE ${table} SET ${column} = now() - interval '1 second' WHERE id = $1`, [late.id]);
      for (const verb of [yes, 'reject'])
        expect(await answer(world, late, verb)).toMatchObject(refusal(409, 'approval_expired'));
    }

    const [risky] = await open(world);
    const signal = await transmitterOf(world, world.admin);
    await signal(approver, 'risk-level-change', { current_level: 'HIGH' });
    expect(await answer(world, risky, yes)).toMatchObject(FORBIDDEN);
    // Their no is welcome, but a request or a plan is cancelled with its suspended task.
    const { body } = await answer(world, risky, 'reject');
    expect(body).toMatchObject(
      ['approval', 'plan'].includes(name) ? { code: 'not_pending' } : { status: 'rejected' },
    );
  });
});

test('the same yes again does not bring back a plan that was withdrawn', async () => {
  const world = await World.create();
  const task = await world.task();
  const { consents } = world.rep;
  const { id, fingerprint } = await task.workload.plans.propose({
    tools: ['refunds.create'],
    resources: ['order:o-1'],
    limits: { calls: 2, spend: [{ amount: '50', currency: 'AUD' }] },
  });
  await consents.approvePlan(id, { fingerprint });
  expect((await unasked(world, task, refund('1'))).status).toBe('succeeded');
  await consents.withdrawPlan(id);

  expect((await consents.approvePlan(id, { fingerprint })).consent.status).toBe('withdrawn');
  await world.propose(task, refund('2'));
  expect(world.shop.received).toHaveLength(1);
});

test('a receiver that refuses the other kinds still hears of each approval request', async () => {
  const chat = await newDownstream();
  chat.respond = ({ body }, response) =>
    json(response, {}, body.type === 'writ.approval.requested.v1' ? 200 : 500);
  const world = await worldWith(chat);
  afterTest(() => sql('DELETE FROM approvals.deliveries WHERE tenant = $1', [world.tenant]));
  await heardAt(chat, (await KINDS.plan.open(world))[0]);

  const [request, details] = await KINDS.approval.open(world);
  expect((await verified(world, await heardAt(chat, request))).data).toMatchObject(details);
});

test('a webhook hears only of an opening, and a receiver that hangs delays no other', async () => {
  const [hanging, chat] = [await newDownstream(), await newDownstream()];
  hanging.hold();
  const world = await worldWith(hanging, chat);
  const [first] = await KINDS.elevation.open(world);
  await Promise.all([heardAt(hanging, first), heardAt(chat, first)]);
  await world.rep.access.endElevation(first.id);

  const [second] = await KINDS.elevation.open(world);
  await heardAt(chat, second);
  const waiting = () =>
    sql(
      `SELECT message->'target'->>'url' AS url FROM approvals.deliveries WHERE channel = 'webhook' AND tenant = $1`,
      [world.tenant],
    );
  await eventually(async () => expect(await waiting()).toEqual([{ url: hanging.url }, { url: hanging.url }]));
  expect(chat.received.map(({ body }) => body.data.elevationId)).toEqual([first.id, second.id]);
});

test("one tenant's backlog at a receiver that hangs does not hold up another tenant", async () => {
  const [hanging, chat] = [await newDownstream(), await newDownstream()];
  hanging.hold();
  const world = await worldWith(chat);
  const busy = `${world.tenant}-busy`;
  afterTest(() => sql('DELETE FROM approvals.deliveries WHERE tenant = $1', [busy]));
  await sql(
    `INSERT INTO approvals.deliveries (id, tenant, channel, message, tries, due_at, expires_at)
     SELECT gen_random_uuid(), $1, 'webhook', $2, 0, now() - interval '1 h', now() + interval '1 h'
     FROM generate_series(1, 3000)`,
    [busy, { target: hook(hanging), payload: '{}', signature: 'unchecked' }],
  );
  await eventually(() => hanging.received.length > 0);

  await heardAt(chat, (await KINDS.elevation.open(world))[0]);
  const untried = await sql('SELECT FROM approvals.deliveries WHERE tenant = $1 AND tries = 0', [busy]);
  expect(untried.length).toBeGreaterThan(1000);
});

test('only the service that stores a kind can announce one', async () => {
  const chat = await newDownstream();
  const world = await worldWith(chat);
  const bury = await deadLetters(world);
  const record = (service, id) => {
    const { payload: value, signature } = signerOf(service).sign({
      ...{ kind: 'proposal', tenant: world.tenant, id, status: 'pending', at: new Date().toISOString() },
      ...{ fingerprint: OTHER_FINGERPRINT, approvers: [], details: { base: 1, proposedBy: 'root' } },
    });
    return { topic: 'writ.internal.prompted', value, signature };
  };
  expect((await bury(record('grants', randomUUID()))).message).toContain('grants may not sign');

  const id = randomUUID();
  await world.bus.publish([record('policy', id)]);
  await heardAt(chat, { id });
  expect(chat.received).toHaveLength(1);
});
