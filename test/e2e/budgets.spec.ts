import { note, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { World } from './support/world.js';

const spend = (amount) => ({ limits: { spend: [{ amount, currency: 'AUD' }] } });
const tally = (replies) =>
  replies.map(({ status, reason }) => (status === 'denied' ? reason.code : status)).sort();

test('of ten calls of 30 at once against 100, shared by a task and its delegate, exactly three run', async () => {
  const world = await World.create();
  const task = await world.task(spend('100'));
  const holders = [task, await world.delegate(task)];
  const held = await Promise.all(
    Array.from({ length: 10 }, (_, n) => world.propose(holders[n % 2], refund('30'))),
  );
  await Promise.all(held.map(({ approve }) => approve()));

  expect(tally(await Promise.all(held.map(({ outcome }) => outcome)))).toEqual([
    ...Array(7).fill('limit_exceeded'),
    ...Array(3).fill('succeeded'),
  ]);
  expect(world.shop.received).toHaveLength(3);
});

test('0.1 and 0.2 fill a limit of 0.30 exactly', async () => {
  const world = await World.create();
  const task = await world.task(spend('0.30'));
  for (const amount of ['0.1', '0.2'])
    expect((await world.approved(task, refund(amount))).status).toBe('succeeded');
  await world.expectDenied(world.approved(task, refund('0.01')), 'limit_exceeded', 2);
});

test('an unlisted currency, or more than the whole budget, is denied before anyone is asked', async () => {
  const world = await World.create();
  const task = await world.task(spend('100'));
  await world.expectDenied(world.send(task, refund('1', { currency: 'USD' })), 'limit_exceeded');
  await world.expectDenied(world.send(task, refund('100.01')), 'limit_exceeded');
});

test('money comes back after a failure, and stays reserved while the outcome is unknown', async () => {
  const world = await World.create();
  const task = await world.task(spend('100'));
  world.shop.respond = (_, response) => json(response, {}, 422);
  expect((await world.approved(task, refund('100'))).status).toBe('failed');

  world.shop.respond = (_, response) => response.destroy();
  const { intentId, status } = await world.approved(task, refund('100'));
  expect(status).toBe('unknown');
  await world.expectDenied(world.approved(task, refund('1')), 'limit_exceeded', 2);

  await world.admin.reconcile({ intentId, status: 'failed', evidence: 'Not in the ledger' });
  world.shop.respond = (_, response) => json(response, { id: 'x-1' });
  expect((await world.approved(task, refund('100'))).status).toBe('succeeded');
});

test.each([
  ['calls', { calls: 5 }],
  ['rate', { rate: { calls: 5, per: '1h' } }],
])('a limit on %s is exact under concurrency', async (_, limits) => {
  const world = await World.create();
  const task = await world.task({ limits });
  const holders = [task, await world.delegate(task)];
  const replies = await Promise.all(
    Array.from({ length: 30 }, (_, n) => holders[n % 2].workload.send(note())),
  );
  expect(tally(replies)).toEqual([...Array(25).fill('limit_exceeded'), ...Array(5).fill('succeeded')]);
  expect(world.shop.received).toHaveLength(5);
});
