import { eventually } from '../support/stack.js';
import { note, read } from './support/bundle.js';
import { problem, World } from './support/world.js';

const revoke = (by, kind, id) => by.revoke({ kind, id, reason: 'A test' });
const settled = ({ admin }, { id }) =>
  eventually(async () => {
    const status = await admin.revocation(id);
    return status.settled && status;
  });

test.each([
  ['grant', 'revoked', (grant) => grant.id],
  ['task', 'revoked', (grant) => grant.task],
  ['session', 'revoked', (grant) => grant.authentication.session],
  ['user', 'principal_inactive', () => 'rep'],
  ['agent', 'agent_inactive', () => 'assistant'],
  ['tool', 'revoked', () => 'notes.add'],
  ['connector', 'revoked', () => 'shop'],
])(
  'a revoked %s stops a delegate at every replica, is broadcast, and lists what was in flight',
  async (kind, code, idOf) => {
    const world = await World.create();
    const events = await world.events('revocations');
    const task = await world.task();
    const child = await world.delegate(task);
    await world.send(child, note('Over before it'));

    const release = world.shop.hold();
    const flying = world.send(child, child.workload.sign(note(), { id: 'in-flight' }));
    await eventually(() => world.shop.received.length === 2);
    const revocation = await revoke(world.admin, kind, idOf(task.grant));

    // The gateway takes the replicas in turn.
    const later = [child.workload.send(note()), child.workload.send(note()), world.send(child, note())];
    for (const outcome of later) await world.expectDenied(outcome, code, 2);

    const { inFlight } = await settled(world, revocation);
    release();
    const { intentId, status } = await flying;
    expect(status).toBe('succeeded');
    expect(inFlight).toEqual([{ intentId, requestId: 'in-flight', tool: 'notes.add' }]);
    await eventually(() =>
      expect(events).toMatchObject([
        { data: { kind, id: idOf(task.grant), authorityPosition: expect.any(Number) } },
      ]),
    );
  },
);

test('revoking a branch leaves its parent and its sibling alive', async () => {
  const world = await World.create();
  const task = await world.task();
  const [cut, sibling] = [await world.delegate(task, { maxDepth: 1 }), await world.delegate(task)];
  const leaf = await world.delegate(cut, { agent: 'clerk' });
  await revoke(world.rep, 'grant', cut.grant.id);

  await world.expectDenied(world.send(leaf, read()), 'revoked');
  await expect(world.delegate(cut, { agent: 'clerk' })).rejects.toMatchObject(
    problem(403, 'delegation_refused'),
  );
  for (const alive of [task, sibling]) expect((await world.send(alive, read())).status).toBe('succeeded');
});

test.each([
  ['user', 'forbidden', (world, active) => world.putUser('rep', { active })],
  ['agent', 'task_refused', (world, active) => world.putAgent('assistant', { active })],
])('enabling the %s again revives no grant', async (_, code, put) => {
  const world = await World.create();
  const task = await world.task();
  await put(world, false);
  await expect(world.task()).rejects.toMatchObject(problem(403, code));
  await put(world, true);
  await world.expectDenied(world.send(task, read()), 'revoked');
  expect((await world.send(await world.task(), read())).status).toBe('succeeded');
});

test('a principal revokes only what is theirs, and no tenant reaches into another', async () => {
  const [world, other] = [await World.create(), await World.create()];
  const task = await world.task();
  const colleague = await world.person('colleague');
  for (const [kind, id] of [
    ['task', task.grant.task],
    ['session', task.grant.authentication.session],
    ['user', 'rep'],
    ['agent', 'assistant'],
    ['tool', 'orders.get'],
  ]) {
    await expect(revoke(colleague, kind, id)).rejects.toMatchObject(problem(403, 'forbidden'));
  }
  await expect(revoke(other.admin, 'grant', task.grant.id)).rejects.toMatchObject(problem(404, 'not_found'));
  await revoke(other.admin, 'session', task.grant.authentication.session);
  expect((await world.send(task, read())).status).toBe('succeeded');
});

test("a tool's revocation can be lifted, and a task's cannot", async () => {
  const world = await World.create();
  const task = await world.task();
  await world.admin.liftRevocation((await revoke(world.admin, 'tool', 'orders.get')).id);
  expect((await world.send(task, read())).status).toBe('succeeded');
  const { id } = await revoke(world.admin, 'task', task.grant.task);
  await expect(world.admin.liftRevocation(id)).rejects.toMatchObject(problem(409, 'irrevocable'));
});

test('in a stream of calls, each effect was over before the revocation returned, or is listed as in flight', async () => {
  const world = await World.create();
  const task = await world.task();
  const replies = Array.from({ length: 150 }, (_, index) =>
    world.send(task, task.workload.sign(note(`n-${index}`), { id: `n-${index}` })),
  );
  await eventually(() => world.shop.received.length > 0);
  const revocation = await revoke(world.admin, 'task', task.grant.task);
  const before = world.shop.received.length;

  const succeeded = (await Promise.all(replies)).filter(({ status }) => status === 'succeeded');
  const listed = (await settled(world, revocation)).inFlight.map(({ requestId }) => requestId);
  const effects = world.shop.received.map(({ body }) => body.text);
  expect(listed).toEqual(expect.arrayContaining(effects.slice(before)));
  expect(effects.sort()).toEqual(succeeded.map(({ requestId }) => requestId).sort());
});
