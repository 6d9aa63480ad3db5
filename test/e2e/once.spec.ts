import { setTimeout } from 'node:timers/promises';
import { eventually } from '../support/stack.js';
import { label, note, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql, tap } from './support/inside.js';
import { problem, World } from './support/world.js';

const posts = ({ shop }) => shop.received.filter(({ method }) => method === 'POST');
const dropAnswer = (_, response) => response.destroy();

test('an intent published many times, by both doors and on both partitions, has one effect', async () => {
  const world = await World.create();
  const task = await world.task();
  const intent = task.workload.sign(note());
  const replies = await Promise.all(
    ['a', 'b', 'c', 'd', 'e', 'f'].flatMap((key) => [
      world.send(task, { ...intent, key }),
      task.workload.send(intent),
    ]),
  );
  expect(new Set(replies.map(({ intentId, status }) => `${intentId} ${status}`)).size).toBe(1);
  expect(world.shop.received).toHaveLength(1);
});

test('an approved intent that reaches every worker, again and again, has one effect', async () => {
  const world = await World.create();
  const topics = ['internal.held', 'internal.approved', 'internal.issued'];
  const taps = await Promise.all(topics.map((topic) => tap(world, topic)));
  const task = await world.task();
  const held = await world.propose(task, refund());
  const release = world.shop.hold();
  await held.approve();

  const values = await Promise.all(
    taps.map((texts) => eventually(() => texts.find((text) => text.includes(held.intentId)) ?? false)),
  );
  const replay = () =>
    world.bus.publish(
      topics.flatMap((topic, index) =>
        [...'abcdef'].map((key) => ({ topic: `writ.${topic}`, key, value: values[index] })),
      ),
    );
  await replay();
  release();
  const outcome = await held.outcome;
  expect(outcome.status).toBe('succeeded');
  const record = JSON.stringify(await world.record(outcome));
  await replay();

  // These queue behind the copies.
  await Promise.all([1, 2, 3, 4, 5, 6].map((cents) => world.approved(task, refund(`0.0${cents}`))));
  expect(posts(world).filter(({ body }) => body.amount === '20.00')).toHaveLength(1);
  expect(await world.rep.approvals().all()).toEqual([]);
  // Each copy on the topic `approved` got an issuance of its own, which dispatch dropped.
  expect(JSON.stringify(await world.record(outcome))).toBe(record);
});

describe('the downstream acts, and then drops the connection', () => {
  test('with a key and a lookup, the outcome is succeeded', async () => {
    const world = await World.create();
    world.shop.respond = ({ method }, response) =>
      method === 'POST' ? response.destroy() : json(response, { id: 'label-9' });
    const reply = await world.send(await world.task(), label());

    expect(reply).toMatchObject({ status: 'succeeded', result: { body: { id: 'label-9' } } });
    const [post, lookup, ...more] = world.shop.received;
    expect([lookup.url, more]).toEqual([`/v2/labels/by-key/${post.headers['idempotency-key']}`, []]);
    expect((await world.record(reply)).outcome.externalId).toBe('label-9');
  });

  test('with a key alone, it is sent again under the same key', async () => {
    const world = await World.create(({ tools }) => delete tools[3].idempotency.lookup);
    world.shop.respond = (_, response) =>
      posts(world).length === 1 ? response.destroy() : json(response, { id: 'x-1' });
    expect((await world.send(await world.task(), label())).status).toBe('succeeded');

    const keys = posts(world).map(({ headers }) => headers['idempotency-key']);
    expect(keys).toEqual([expect.any(String), keys[0]]);
  });

  test.each([[[]], [{ items: [] }]])(
    'a lookup that answers 200 with %j has found nothing',
    async (nothing) => {
      const world = await World.create();
      world.shop.respond = ({ method }, response) => {
        if (method === 'GET') return json(response, nothing);
        return posts(world).length === 1 ? response.destroy() : json(response, { id: 'label-9' });
      };
      expect((await world.send(await world.task(), label())).result.body).toEqual({ id: 'label-9' });
      expect(posts(world)).toHaveLength(2);
    },
  );

  test('after a revocation it is not sent again, and a lookup that finds nothing proves nothing', async () => {
    const world = await World.create();
    const task = await world.task();
    world.shop.respond = async ({ method }, response) => {
      if (method === 'GET') return json(response, {}, 404);
      await world.rep.revoke({ kind: 'task', id: task.grant.task, reason: 'Stop' });
      response.destroy();
    };
    expect((await world.send(task, label())).status).toBe('unknown');
    expect(posts(world)).toHaveLength(1);
  });

  test('without a key, the outcome is unknown until an operator reconciles it, once', async () => {
    const world = await World.create();
    const outcomes = await world.events('outcomes');
    const task = await world.task();
    world.shop.respond = dropAnswer;
    const intent = task.workload.sign(note());
    const { intentId, ...reply } = await world.send(task, intent);
    expect(reply).toMatchObject({ status: 'unknown', sequence: 1, reason: { code: 'response_lost' } });
    expect(await world.send(task, intent)).toMatchObject({ intentId, status: 'unknown' });
    expect(await world.admin.intents({ state: 'unknown' }).all()).toMatchObject([{ intentId }]);

    const word = { intentId, status: 'succeeded', evidence: 'Note 4 is on the order' };
    await expect((await World.create()).admin.reconcile(word)).rejects.toMatchObject({ status: 404 });
    await world.admin.reconcile(word);
    await expect(world.admin.reconcile({ ...word, status: 'failed' })).rejects.toMatchObject(
      problem(409, 'not_unknown'),
    );
    await eventually(() =>
      expect(outcomes.map(({ data }) => [data.sequence, data.status])).toEqual([
        [1, 'unknown'],
        [2, 'succeeded'],
      ]),
    );
    expect((await world.record({ intentId }, 2)).outcome.reconciliation).toEqual({
      by: 'root',
      evidence: word.evidence,
    });
    expect(world.shop.received).toHaveLength(1);
  });
});

test.each([
  ['a write that meets a 500', note(), 500, 'unknown', 'downstream_unavailable'],
  ['a read that meets a 500', read(), 500, 'failed', 'downstream_unavailable'],
  ['a write that meets a 404', note(), 404, 'failed', 'downstream_rejected'],
])('%s is sent once', async (_, intent, answer, status, code) => {
  const world = await World.create();
  world.shop.respond = (_, response) => json(response, {}, answer);
  expect(await world.send(await world.task(), intent)).toMatchObject({ status, reason: { code } });
  expect(world.shop.received).toHaveLength(1);
});

test('an answer that comes after the outcome was given as unknown is the next outcome', async () => {
  const world = await World.create();
  const outcomes = await world.events('outcomes');
  const release = world.shop.hold();
  const reply = world.send(await world.task(), note());
  await eventually(() => world.shop.received.length === 1);
  // Its lease ends, as if its worker were frozen.
  await sql('UPDATE dispatch.intents SET due_at = now() WHERE tenant = $1', [world.tenant]);
  const { intentId, status } = await reply;
  expect(status).toBe('unknown');

  release();
  await eventually(() => expect(outcomes.at(-1).data).toMatchObject({ sequence: 2, status: 'succeeded' }));
  expect((await world.record({ intentId }, 2)).outcome.status).toBe('succeeded');
});

test('a write that cannot connect has failed, and one that times out is unknown', async () => {
  const world = await World.create(({ connectors }) => (connectors[0].timeout = '2s'));
  const task = await world.task();
  world.shop.hold();
  expect(await world.send(task, note())).toMatchObject({
    status: 'unknown',
    reason: { code: 'response_lost' },
  });
  await world.shop.close();
  expect(await world.send(task, note('Another'))).toMatchObject({
    status: 'failed',
    reason: { code: 'downstream_unavailable' },
  });
});

test("a call that outlasts the consumer's session is made once, and holds up no other tenant", async () => {
  const [slow, quick] = [await World.create(), await World.create()];
  const release = slow.shop.hold();
  const outcome = slow.send(await slow.task(), note());
  await eventually(() => slow.shop.received.length === 1);
  const sessionOver = setTimeout(8000);
  expect((await quick.send(await quick.task(), note())).status).toBe('succeeded');
  await sessionOver;
  release();
  expect((await outcome).status).toBe('succeeded');
  expect(slow.shop.received).toHaveLength(1);
});

test('an event that was committed and never published goes out, however old its row', async () => {
  const world = await World.create();
  const alerts = await tap(world, `alerts.${world.tenant}`);
  for (const [value, age] of [
    ['later row', 0],
    ['earlier row', 3600],
  ]) {
    await sql(
      `INSERT INTO audit.outbox (id, topic, value, due_at) VALUES (gen_random_uuid(), $1, ARRAY[$2], now() - $3 * interval '1 s')`,
      [`writ.alerts.${world.tenant}`, value, age],
    );
    await eventually(() => expect(alerts).toContain(value));
  }
});
