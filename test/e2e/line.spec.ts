import { randomUUID } from 'node:crypto';
import { eventually } from '../support/stack.js';
import { note, on, read, refund, reviews } from './support/bundle.js';
import { World } from './support/world.js';

test('an intent becomes one effect, one decision, one outcome and one audit record', async () => {
  const world = await World.create();
  const [decisions, outcomes] = [await world.events('decisions'), await world.events('outcomes')];
  const task = await world.task({ instance: 'pod-7' });
  const traceId = randomUUID().replaceAll('-', '');
  const intent = task.workload.sign(
    { ...note('Private words'), trigger: 'ticket 12' },
    { id: 'req-1', traceparent: `00-${traceId}-0123456789abcdef-01` },
  );

  const reply = await world.send(task, intent);
  expect(reply).toMatchObject({
    requestId: 'req-1',
    sequence: 1,
    status: 'succeeded',
    result: { body: { id: 'ext-1' }, trust: 'trusted', truncated: false },
  });
  expect(world.shop.received).toMatchObject([
    { method: 'POST', url: '/v2/orders/o-1/notes', headers: { authorization: `Bearer ${world.secret}` } },
  ]);
  expect(world.shop.received[0].body).toEqual({ text: 'Private words' });

  const about = { intentId: reply.intentId, requestId: 'req-1' };
  const call = {
    ...about,
    principal: 'rep',
    actor: 'assistant',
    task: task.grant.task,
    chain: [{ id: task.grant.id, actor: 'assistant' }],
    tool: 'notes.add',
    resources: ['order:o-1'],
  };
  await eventually(() => {
    expect(decisions).toMatchObject([{ data: { ...call, verdict: 'allow', bundleVersion: 1 } }]);
    expect(outcomes).toMatchObject([{ data: { ...about, sequence: 1, status: 'succeeded' } }]);
  });
  expect(JSON.stringify([decisions, outcomes])).not.toMatch(/Private words|ext-1/);

  const record = await world.record(reply);
  expect(record).toMatchObject({
    ...call,
    tenant: world.tenant,
    integration: 'helpdesk',
    instance: 'pod-7',
    session: task.grant.authentication.session,
    purpose: 'Help a customer',
    traceId,
    trigger: 'ticket 12',
    fingerprint: decisions[0].data.fingerprint,
    arguments: { order: 'o-1', text: 'Private words' },
    decisions: [
      { by: 'policy', verdict: 'allow' },
      { by: 'dispatch', verdict: 'allow' },
    ],
    approval: null,
    credential: { audience: 'shop-api', issuanceId: expect.any(String) },
    outcome: { status: 'succeeded', externalId: 'ext-1' },
  });
  expect(record.timeline.map(({ state }) => state).join(' ')).toBe(
    'proposed normalized policy_checked revalidated dispatching succeeded',
  );
});

test('over HTTP, an outcome is 200, denials too, and what awaits approval is 202 at once', async () => {
  const world = await World.create();
  const { workload } = await world.task({ permissions: on('order:o-1') });
  const post = (intent) => world.post('/v1/intents', intent, { prefer: 'wait=60' });

  expect(await post(workload.sign(read()))).toMatchObject({ status: 200, body: { status: 'succeeded' } });
  expect(await post(workload.sign(read('o-2')))).toMatchObject({ status: 200, body: { status: 'denied' } });
  const held = workload.sign(refund());
  const first = await post(held);
  expect(first).toMatchObject({ status: 202, body: { state: 'awaiting_approval' } });
  expect(await post(held)).toMatchObject({ status: 202, body: { intentId: first.body.intentId } });
  expect(await world.admin.intents({ state: 'awaiting_approval' }).all()).toMatchObject([
    { intentId: first.body.intentId, tool: 'refunds.create' },
  ]);
  expect(world.shop.received).toHaveLength(1);
});

test('an argument that is left out stays absent, and a default is present, wherever the call appears', async () => {
  const world = await World.create();
  const held = await world.propose(await world.task(), refund('20'));
  const args = { order: 'o-1', amount: '20.00', currency: 'AUD' };

  expect(held.effect.arguments).toEqual(args);
  expect(held.display.arguments.map(({ name }) => name)).toEqual(Object.keys(args));
  await held.approve();
  await held.outcome;
  expect(world.shop.received.map(({ body }) => body)).toEqual([{ amount: '20.00', currency: 'AUD' }]);
});

test('an argument stays text in the path and the query', async () => {
  const world = await World.create();
  const task = await world.task();
  await world.send(task, { tool: 'orders.get', arguments: { order: '..a/b?c#%2e', text: 'x&y=z é' } });
  expect(world.shop.received.map(({ url }) => url)).toEqual([
    '/v2/orders/..a%2Fb%3Fc%23%252e?text=x%26y%3Dz%20%C3%A9',
  ]);
  await world.expectDenied(world.send(task, read('..')), 'invalid_arguments', 1);
});

describe('exposure', () => {
  test("a delegate's untrusted read makes every write of the task wait for a person, and no other task's", async () => {
    const world = await World.create();
    const [task, other] = [await world.task(), await world.task()];
    expect((await world.send(task, note())).status).toBe('succeeded');

    await world.send(await world.delegate(task), reviews());
    const held = await world.propose(task, note());
    expect(held.display.exposure).toEqual({
      untrusted: true,
      nonpublic: true,
      sources: ['tool:reviews.get'],
    });
    expect((await world.send(other, note())).status).toBe('succeeded');
    expect(world.shop.received).toHaveLength(3);
  });

  test('is marked before the result exists', async () => {
    const world = await World.create();
    const task = await world.task();
    const release = world.shop.hold();
    const reading = world.send(task, reviews());
    await eventually(() => world.shop.received.length === 1);

    expect((await world.propose(task, note())).display.exposure.untrusted).toBe(true);
    release();
    await reading;
  });

  test('an intent can add it, and a later one cannot take it away', async () => {
    const world = await World.create();
    const task = await world.task();
    await world.send(task, { ...read(), untrustedSources: ['web:forum'] });
    const held = await world.propose(task, { ...note(), untrustedSources: [] });
    expect(held.display.exposure.sources).toEqual(['web:forum']);
  });
});

describe('request ids', () => {
  test('a repeat under another grant gets the first answer, and its result only if that grant covers the call', async () => {
    const world = await World.create();
    const ask = (task, intent = reviews()) => world.send(task, task.workload.sign(intent, { id: 'once' }));
    const first = await ask(await world.task());

    const covering = await world.task();
    expect(await ask(covering)).toMatchObject({ intentId: first.intentId, result: first.result });
    expect((await world.propose(covering, note())).display.exposure.untrusted).toBe(true);

    const blind = await ask(await world.task({ permissions: on('order:o-2') }));
    expect(blind).toMatchObject({ intentId: first.intentId, status: 'succeeded' });
    expect(blind.result).toBeUndefined();

    const conflict = await world.expectDenied(ask(covering, read()), 'request_id_conflict', 1);
    expect(conflict.intentId).not.toBe(first.intentId);
  });

  test('a repeat that waits gets no result if its grant is revoked meanwhile', async () => {
    const world = await World.create();
    const [first, second] = [await world.task(), await world.task()];
    const held = await world.propose(first, first.workload.sign(refund(), { id: 'twice' }));
    const repeat = await world.propose(second, second.workload.sign(refund(), { id: 'twice' }));
    await world.rep.revoke({ kind: 'grant', id: second.grant.id, reason: 'Done' });
    await held.approve();
    expect([(await held.outcome).result?.body, (await repeat.outcome).result]).toEqual([
      { id: 'ext-1' },
      undefined,
    ]);
  });

  test("another principal's use of the same id is a call of its own", async () => {
    const world = await World.create();
    for (const task of [await world.task(), await world.task({}, await world.person('colleague'))]) {
      expect((await world.send(task, task.workload.sign(note(), { id: 'shared' }))).status).toBe('succeeded');
    }
    expect(world.shop.received).toHaveLength(2);
  });

  test('a new intent must be fresh, but a repeat may be of any age', async () => {
    const world = await World.create();
    const task = await world.task();
    const at = (id, minutes) =>
      world.send(
        task,
        task.workload.sign(note(), { id, time: new Date(Date.now() + minutes * 60_000).toISOString() }),
      );

    await world.expectDenied(at('old', -11), 'intent_expired');
    await world.expectDenied(at('early', 5), 'invalid_intent');
    const { intentId } = await at('fresh', 0);
    expect(await at('fresh', -600)).toMatchObject({ intentId, status: 'succeeded' });
    expect(world.shop.received).toHaveLength(1);
  });
});
