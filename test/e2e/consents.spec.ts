import { eventually } from '../support/stack.js';
import { on, refund } from './support/bundle.js';
import { aud, TERMS, unasked } from './support/consents.js';
import { json } from './support/downstream.js';
import { tap } from './support/inside.js';
import { problem, World } from './support/world.js';

const PLAN = {
  tools: ['refunds.create'],
  resources: ['order:o-1'],
  limits: { calls: 2, spend: [aud('50')] },
};

test('a standing consent answers what it covers, and everything else goes to a person', async () => {
  const world = await World.create(({ rules }) =>
    rules.push({
      id: 'odd',
      when: 'money.minor == 1300',
      tools: ['refunds.create'],
      then: 'require_approval',
    }),
  );
  const task = await world.task();
  const { id } = await world.rep.consents.give({ ...TERMS, limits: { each: aud('30') } });
  const timeZone = 'UTC';
  await world.rep.consents.give({ ...TERMS, hours: { timeZone, from: '00:00', to: '24:00', days: [] } });

  const reply = await unasked(world, task, refund('30'));
  expect((await world.record(reply)).approval).toMatchObject({
    approvers: [],
    consent: { id, givenBy: 'rep' },
  });
  await Promise.all([
    world.propose(task, refund('30.01')),
    world.propose(task, refund('13')),
    world.propose(task, refund('5', { currency: 'USD' })),
    world.propose(task, refund('5', { order: 'o-2' })),
    world.propose(await world.delegate(task), refund('5')),
  ]);
  expect(await world.rep.consents.get(id)).toMatchObject({
    status: 'active',
    spent: { calls: 1, spend: [aud('30.00')] },
  });

  await world.apply(
    ({ tools }) => (tools.find(({ name }) => name === 'refunds.create').description = 'New.'),
  );
  await world.propose(task, refund('5'));
  expect((await world.rep.consents.get(id)).changedTools).toEqual(['refunds.create']);
  expect(world.shop.received).toHaveLength(1);
});

test('a consent is spent exactly, by calls at once and delivered twice, and gets back what had no effect', async () => {
  const world = await World.create();
  const [held, unspent] = [await tap(world, 'internal.held'), []];
  await world.bus.subscribe(
    { topic: 'writ.internal.unspent', from: 'now' },
    async (records) => void unspent.push(...records),
  );
  const { id } = await world.rep.consents.give({ ...TERMS, limits: { spend: [aud('100')] } });
  const tasks = await Promise.all([1, 2, 3, 4].map(() => world.task()));
  const spent = async () => (await world.rep.consents.get(id)).spent;

  const { respond } = world.shop;
  world.shop.respond = (_request, response) => json(response, {}, 422);
  const failed = await unasked(world, tasks[0], refund('100'));
  await eventually(async () => expect(await spent()).toEqual({ calls: 0, spend: [] }));
  world.shop.respond = respond;

  const answers = await Promise.all(
    [...tasks, ...tasks, ...tasks].map(
      (task) =>
        new Promise((resolve, reject) => {
          world
            .send(task, refund('20'), { onPending: () => resolve('asked') })
            .then(({ status }) => resolve(status), reject);
        }),
    ),
  );
  expect(answers.sort()).toEqual([...Array(7).fill('asked'), ...Array(5).fill('succeeded')]);

  const notice = await eventually(
    () => unspent.find(({ value }) => String(value).includes(failed.intentId)) ?? false,
  );
  await world.bus.publish([
    { topic: notice.topic, key: failed.intentId, value: String(notice.value), signature: notice.signature },
    ...held
      .filter((text) => text.includes(world.tenant))
      .map((value) => ({ topic: 'writ.internal.held', key: 'again', value })),
  ]);
  await Promise.all(tasks.map((task) => world.propose(task, refund('1'))));
  expect(await world.rep.approvals().all()).toHaveLength(11);
  expect(await world.rep.consents.list().all()).toMatchObject([
    { status: 'used_up', spent: { calls: 5, spend: [aud('100.00')] } },
  ]);

  const last = await world.approved(tasks[0], refund('2'));
  expect((await world.record(last)).timeline.map(({ state }) => state)).toContain('awaiting_approval');
  expect(world.shop.received).toHaveLength(1 + 5 + 1);
});

test('a consent adds no right, and is refused for what is not there or not yours', async () => {
  const world = await World.create();
  await world.rep.consents.give({ ...TERMS, resources: ['order:*'] });
  await world.expectDenied(
    world.send(await world.task({ permissions: on('order:o-2') }), refund()),
    'outside_authority',
  );

  await world.putUser('nightly', { kind: 'service', owner: 'rep' });
  expect(await world.rep.consents.give({ ...TERMS, principal: 'nightly' })).toMatchObject({
    principal: 'nightly',
    givenBy: 'rep',
  });
  const refused = [
    [world.rep, { tools: ['nothing'] }],
    [world.rep, { agent: 'nobody' }],
    [await world.person('colleague'), { principal: 'nightly' }],
    [await world.signIn('nightly'), {}],
    [world.admin, { principal: 'rep' }],
  ];
  for (const [by, terms] of refused)
    await expect(by.consents.give({ ...TERMS, ...terms })).rejects.toMatchObject(
      problem(403, 'consent_refused'),
    );
  await expect(world.rep.consents.give({ ...TERMS, limits: { rows: 1 } })).rejects.toMatchObject(
    problem(400, 'invalid_request', 'rows'),
  );
});

test('a plan is approved once, for its task and its delegates, and a step outside it is asked about', async () => {
  const world = await World.create();
  const task = await world.task();
  const plan = { ...PLAN, reason: 'Trust \u202Eme' };
  const { id, fingerprint } = await task.workload.plans.propose(plan, 'p-1');
  await expect(task.workload.plans.propose(PLAN, 'p-1')).rejects.toMatchObject(
    problem(409, 'request_id_conflict'),
  );
  expect(await world.rep.consents.plans().all()).toMatchObject([
    {
      id,
      fingerprint,
      display: {
        limits: ['At most 2 calls', 'At most AUD 50.00 in all', `Until ${task.grant.expiresAt}`],
        tools: [{ name: 'refunds.create', destination: `${world.shop.url}/v2` }],
        unverified: { reason: 'Trust \\u202eme' },
      },
    },
  ]);
  await expect(world.admin.consents.approvePlan(id, { fingerprint })).rejects.toMatchObject({ status: 404 });
  await expect(world.rep.consents.approvePlan(id, { fingerprint: 'other' })).rejects.toMatchObject(
    problem(409, 'fingerprint_mismatch'),
  );
  const onPending = () => world.rep.consents.approvePlan(id, { fingerprint });
  expect(await task.workload.plans.settle(plan, { id: 'p-1', onPending })).toMatchObject({
    id,
    status: 'approved',
  });
  await expect(world.rep.consents.rejectPlan(id, { fingerprint })).rejects.toMatchObject(
    problem(409, 'not_pending'),
  );

  await world.propose(await world.task(), refund());
  await world.propose(task, refund('20', { order: 'o-2' }));
  expect((await unasked(world, await world.delegate(task), refund('30'))).status).toBe('succeeded');
  await world.propose(task, refund('20.01'));
  expect((await task.workload.plans.propose(plan, 'p-1')).consent.spent).toEqual({
    calls: 1,
    spend: [aud('30.00')],
  });

  await world.rep.consents.withdrawPlan(id);
  await world.propose(task, refund('1'));
  expect(world.shop.received).toHaveLength(1);
});

test('a plan that is rejected, or whose tool changes while it waits, answers for nothing', async () => {
  const world = await World.create();
  const task = await world.task();
  const [no, stale] = [await task.workload.plans.propose(PLAN), await task.workload.plans.propose(PLAN)];
  await world.rep.consents.rejectPlan(no.id, { fingerprint: no.fingerprint });
  await world.propose(task, refund());

  await world.apply(
    ({ tools }) => (tools.find(({ name }) => name === 'refunds.create').description = 'New.'),
  );
  await eventually(async () => (await world.rep.consents.plan(stale.id)).status === 'cancelled');
  expect(await world.rep.consents.list().all()).toEqual([]);
});

test('a plan ends with the grant that proposed it, for the whole task', async () => {
  const world = await World.create();
  const task = await world.task();
  const delegate = await world.delegate(task);
  for (const { workload, grant } of [delegate, task]) {
    const { id, fingerprint } = await workload.plans.propose(PLAN);
    expect((await world.rep.consents.approvePlan(id, { fingerprint })).consent.status).toBe('active');
    await world.rep.revoke({ kind: 'grant', id: grant.id, reason: 'It went astray.' });
    expect(await world.rep.consents.get(id)).toMatchObject({ status: 'ended', grant: grant.id });
    if (grant === delegate.grant) await world.propose(task, refund());
  }
  expect(world.shop.received).toEqual([]);
});
