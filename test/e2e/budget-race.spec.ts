import pg from 'pg';
import { connection, describeNeeding, eventually } from '../support/stack.js';
import { note } from './support/bundle.js';
import { sql } from './support/inside.js';
import { afterTest, World } from './support/world.js';

/** How many sessions wait for this one, directly or behind another. */
const WAITING = `
  WITH RECURSIVE behind (pid) AS (
    SELECT $1::integer
    UNION SELECT waiter.pid FROM pg_stat_activity AS waiter, behind WHERE behind.pid = ANY(pg_blocking_pids(waiter.pid))
  )
  SELECT count(*)::integer - 1 AS count FROM behind`;

const { bus, pids } = connection();
const needs = {
  what: 'PostgreSQL and two replicas',
  present: bus === 'kafka' && pids.dispatch.length > 1,
  required: process.env.CI === 'true' && process.env.WRIT_TEST_REPLICAS !== '1',
};

// Calls that merely arrive together mostly land in one replica's batch, so this test forces the overlap.
describeNeeding(needs, 'two replicas at once', () => {
  test("cannot both take a budget's last call", async () => {
    const world = await World.create();
    const { workload, grant } = await world.task({ limits: { calls: 2 } });
    await workload.send(note('First'));

    // With its row held, a replica can read the budget, and cannot yet spend it.
    const holder = new pg.Client(connection().postgres);
    await holder.connect();
    afterTest(() => holder.end());
    await holder.query('BEGIN');
    const held = await holder.query('SELECT FROM dispatch.budgets WHERE strpos(id, $1) > 0 FOR UPDATE', [
      grant.id,
    ]);
    expect(held.rowCount).toBe(1);

    const untilWaiting = (count) =>
      eventually(async () => (await sql(WAITING, [holder.processID]))[0].count >= count);
    const second = workload.send(note('Second'));
    await untilWaiting(1);
    // Its replica takes no more of this tenant's calls meanwhile. Of so many, some go to the other's partition.
    const thirds = Array.from({ length: 30 }, (_, index) => workload.send(note(`Third ${index}`)));
    await untilWaiting(2);
    await holder.query('COMMIT');

    const [, ...others] = await Promise.all([second, ...thirds]);
    expect(world.shop.received.map(({ body }) => body.text)).toEqual(['First', 'Second']);
    expect(others.map(({ reason }) => reason.code)).toEqual(Array(30).fill('limit_exceeded'));
  });
});
