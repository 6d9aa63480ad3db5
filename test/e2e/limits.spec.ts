import { label, note, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql } from './support/inside.js';
import { World } from './support/world.js';

const limiting =
  (...limits) =>
  (bundle) =>
    (bundle.limits = limits.map((limit, n) => ({ id: `cap-${n}`, per: '1h', ...limit })));
const succeeded = (replies) => replies.filter(({ status }) => status === 'succeeded');

/** Sends 12 at once, spread over the holders, and gives how many ran. The others must have met a limit. */
async function burst(holders, intent) {
  const replies = await Promise.all(
    Array.from({ length: 12 }, (_, n) => holders[n % holders.length].workload.send(intent)),
  );
  for (const { reason } of replies) expect(['completed', 'limit_exceeded']).toContain(reason.code);
  return succeeded(replies).length;
}

/** As if the tenant's reservations had been made before the window. */
const passWindow = ({ tenant }) =>
  sql(`UPDATE dispatch.reservations SET reserved_at = reserved_at - interval '1h' WHERE budget LIKE $1`, [
    `limit/${tenant}/%`,
  ]);

test('limits by user, agent and category are exact across tasks', async () => {
  const world = await World.create(
    limiting(
      { each: 'user', categories: ['write'], calls: 3 },
      { each: 'agent', categories: ['read'], calls: 5 },
    ),
  );
  const kim = await world.person('kim');
  const [reps, kims] = await Promise.all(
    [world.rep, kim].map((user) => Promise.all([world.task({}, user), world.task({ agent: 'clerk' }, user)])),
  );
  expect(await Promise.all([burst(reps, note()), burst(kims, note())])).toEqual([3, 3]);

  // The assistant pays for its delegate too.
  const assistants = [reps[0], kims[0], await world.delegate(reps[0])];
  expect(await Promise.all([burst(assistants, read()), burst([reps[1], kims[1]], read())])).toEqual([5, 5]);
  expect(world.shop.received).toHaveLength(16);

  await passWindow(world);
  expect(await burst(reps, note())).toBe(3);
});

test("a tenant's spending is exact, comes back after a failure, and leaves the window", async () => {
  const world = await World.create(limiting({ each: 'tenant', spend: [{ amount: '100', currency: 'AUD' }] }));
  const tasks = [await world.task(), await world.task()];
  world.shop.respond = (_, response) => json(response, {}, 422);
  expect((await world.approved(tasks[0], refund('100'))).status).toBe('failed');

  world.shop.respond = (_, response) => json(response, { id: 'x-1' });
  const held = await Promise.all(
    Array.from({ length: 6 }, (_, n) => world.propose(tasks[n % 2], refund('30'))),
  );
  await Promise.all(held.map(({ approve }) => approve()));
  expect(succeeded(await Promise.all(held.map(({ outcome }) => outcome)))).toHaveLength(3);
  expect(world.shop.received).toHaveLength(4);

  await passWindow(world);
  expect((await world.approved(tasks[1], refund('100'))).status).toBe('succeeded');
});

test.each(['grant', 'bundle'])(
  "a %s's limit on rows is exact, however many results arrive at once",
  async (owner) => {
    const world = await World.create(limiting(...(owner === 'bundle' ? [{ each: 'user', rows: 25 }] : [])));
    const task = await world.task(owner === 'grant' ? { limits: { rows: 25 } } : {});
    const holders = [task, await (owner === 'grant' ? world.delegate(task) : world.task())];
    let resolve;
    const allAsked = new Promise((done) => (resolve = done));
    world.shop.respond = async (_, response) => {
      if (world.shop.received.length === 8) resolve();
      await allAsked;
      json(response, { id: 'x-1', items: Array(10).fill({}) });
    };
    const replies = await Promise.all(
      Array.from({ length: 8 }, (_, n) => holders[n % 2].workload.send(read())),
    );
    expect(
      replies.map(({ result }) => [result.body.items.length, result.truncated]).sort(([a], [b]) => a - b),
    ).toEqual([...Array(5).fill([0, true]), [5, true], [10, false], [10, false]]);

    await world.expectDenied(world.send(task, read()), 'limit_exceeded', 8);
    expect(await world.send(task, note())).toMatchObject({
      status: 'succeeded',
      result: { body: { items: [] } },
    });
  },
);

test('rows that a lookup finds are charged, even after a revocation', async () => {
  const world = await World.create();
  const task = await world.task({ limits: { rows: 1 } });
  world.shop.respond = async ({ method }, response) => {
    if (method === 'GET') return json(response, { id: 'l-1', items: [1, 2] });
    await world.admin.revoke({ kind: 'task', id: task.grant.task, reason: 'Enough' });
    response.destroy();
  };
  const { intentId, status } = await world.send(task, label());
  expect(status).toBe('succeeded');
  expect(await sql('SELECT amount FROM dispatch.reservations WHERE intent_id = $1', [intentId])).toEqual([
    { amount: '1' },
  ]);
});

test('a lost answer is told in plain words', async () => {
  const world = await World.create();
  world.shop.respond = (_, response) => response.destroy();
  const { reason } = await world.send(await world.task(), note());
  expect(reason).toEqual({
    code: 'response_lost',
    message: expect.stringContaining('it closed the connection.'),
  });
});
