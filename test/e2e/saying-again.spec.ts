import { expect, test } from '@jest/globals';
import { eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { sql, tap } from './support/inside.js';
import { World } from './support/world.js';

const about = (texts, { intentId }) => texts.filter((text) => text.includes(intentId));

test('an outcome that is delivered again is said again, alike, since a crash may have lost its reply', async () => {
  const world = await World.create();
  const [ended, replies] = [
    await tap(world, 'internal.ended'),
    await tap(world, `replies.${world.tenant}.helpdesk`),
  ];
  const task = await world.task();
  const reply = await world.send(task, note());
  const value = await eventually(() => about(ended, reply)[0] ?? false);
  await world.bus.publish([
    { topic: 'writ.internal.ended', key: `${world.tenant}/${reply.intentId}`, value },
  ]);

  await eventually(() => expect(about(replies, reply)).toHaveLength(2));
  const [first, second] = about(replies, reply).map((text) => ({ ...JSON.parse(text), time: undefined }));
  expect(second).toEqual(first);
  expect(world.shop.received).toHaveLength(1);
});

test('an overdue intent is found on the bus and handed on again, allowed or approved, and still runs once', async () => {
  const world = await World.create(({ connectors }) => (connectors[0].timeout = '60s'));
  const cleared = await tap(world, 'internal.cleared');
  const task = await world.task();
  const held = await world.propose(task, refund());
  const release = world.shop.hold();
  const outcomes = [world.send(task, note()), held.outcome];
  await held.approve();
  await eventually(() => world.shop.received.length === 2);

  const open = `tenant = $1 AND overdue_at IS NOT NULL`;
  await eventually(
    async () => (await sql(`SELECT FROM policy.intents WHERE ${open}`, [world.tenant])).length === 2,
  );
  const rows = await sql(
    `UPDATE policy.intents SET overdue_at = now() WHERE ${open} RETURNING id AS "intentId", dossier`,
    [world.tenant],
  );
  expect(rows.map(({ dossier }) => dossier)).toEqual([null, null]);
  await eventually(() => expect(rows.map((row) => about(cleared, row).length).sort()).toEqual([1, 2]));
  expect(
    await sql(`SELECT FROM policy.intents WHERE ${open} AND dossier IS NOT NULL`, [world.tenant]),
  ).toHaveLength(2);

  release();
  expect(await Promise.all(outcomes)).toMatchObject([{ status: 'succeeded' }, { status: 'succeeded' }]);
  expect(world.shop.received).toHaveLength(2);
});
