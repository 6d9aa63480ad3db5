import { eventually } from '../support/stack.js';
import { on, refund, reviews } from './support/bundle.js';
import { problem, World } from './support/world.js';

const each = { amount: '50', currency: 'AUD' };

test('a consent or a plan for a funds tool needs a limit on money, or on calls if the amount is unknown', async () => {
  const world = await World.create(({ tools }) => {
    tools.push({
      ...tools.find(({ name }) => name === 'refunds.create'),
      name: 'returns.create',
      money: 'unknown',
    });
  });
  const task = await world.task();
  const scope = (tool) => ({ tools: ['notes.add', tool], resources: ['order:*'] });
  const give = (tool, limits) =>
    world.rep.consents.give({ ...scope(tool), agent: 'assistant', expiresIn: '1d', limits });

  for (const [tool, limits, step] of [
    ['refunds.create', undefined, 'limits.spend'],
    ['refunds.create', { calls: 1 }, 'limits.spend'],
    ['refunds.create', { spend: [] }, 'limits.spend'],
    ['returns.create', undefined, 'limits.calls'],
    ['returns.create', { each }, 'limits.calls'],
  ])
    await expect(give(tool, limits)).rejects.toMatchObject(problem(403, 'consent_refused', step));
  await expect(
    task.workload.plans.propose({ ...scope('refunds.create'), limits: { calls: 1 } }),
  ).rejects.toMatchObject(problem(403, 'plan_refused', 'limits.spend'));

  await give('refunds.create', { each });
  await give('returns.create', { calls: 1 });
  for (const intent of [refund(), { ...refund(), tool: 'returns.create' }])
    expect((await world.send(task, intent)).status).toBe('succeeded');
  await world.propose(task, refund('99999999'));
  expect(world.shop.received).toHaveLength(2);
});

test('plans and extensions show what their task has met, also since they were proposed', async () => {
  const world = await World.create();
  const task = await world.task({ permissions: on('order:o-1') });
  const plan = await task.workload.plans.propose({
    tools: ['notes.add'],
    resources: ['order:o-1'],
    limits: { calls: 1 },
  });
  const extension = await task.workload.authority.extend({ permissions: on('order:o-2') });
  const shown = async () =>
    [await world.rep.consents.plan(plan.id), await world.rep.access.extension(extension.id)].map(
      ({ display }) => display.exposure,
    );
  expect(await shown()).toEqual(Array(2).fill({ untrusted: false, nonpublic: false, sources: [] }));

  await world.send(task, { ...reviews(), untrustedSources: ['mail \u202E'] });
  const met = { untrusted: true, nonpublic: true, sources: ['mail \\u202e', 'tool:reviews.get'] };
  await eventually(async () => expect(await shown()).toEqual([met, met]));
});
