import { read, refund } from './support/bundle.js';
import { problem, World } from './support/world.js';

test.each([
  ['an agent', (world) => world.putAgent('assistant', { delegatesTo: [] })],
  ['an integration', (world) => world.apply(({ integrations }) => (integrations[0].delegatesTo = []))],
])('removing the delegatesTo of %s stops its delegates, theirs, and a call that waits', async (_, remove) => {
  const world = await World.create(({ integrations }) => (integrations[0].delegatesTo = ['backoffice']));
  const task = await world.task();
  const child = await world.delegate(task, { integration: 'backoffice', maxDepth: 1 });
  const leaf = await world.delegate(child, { agent: 'clerk' });
  let waiting;
  await new Promise((onPending, reject) => {
    waiting = child.workload.send(refund(), { onPending });
    waiting.then((reply) => reject(new Error(`It was not held: ${JSON.stringify(reply)}`)), reject);
  });

  await remove(world);
  for (const outcome of [waiting, child.workload.send(read()), leaf.workload.send(read())])
    expect((await world.expectDenied(outcome, 'revoked')).reason.message).toContain('delegatesTo');
  expect(await leaf.workload.authority.introspect()).toMatchObject({ active: false, tools: [] });
  await expect(world.delegate(child, { agent: 'clerk' })).rejects.toMatchObject(
    problem(403, 'delegation_refused'),
  );
  expect(await task.workload.send(read())).toMatchObject({ status: 'succeeded' });
});
