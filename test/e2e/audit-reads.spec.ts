import pg from 'pg';
import { Spellings } from '../../apps/audit/src/migrations/spellings.js';
import { connection, eventually } from '../support/stack.js';
import { read } from './support/bundle.js';
import { afterTest, problem, World } from './support/world.js';

test('a refused read of the audit is in the trail', async () => {
  const world = await World.create();
  await expect(world.rep.auditRecords({ principal: 'root' }).all()).rejects.toMatchObject(
    problem(403, 'forbidden'),
  );
  await eventually(async () =>
    expect(await world.admin.changes({ by: 'rep', kind: 'audit' }).all()).toMatchObject([
      { id: 'records', action: 'refused', after: { url: '/v1/audit/records?principal=root', status: 403 } },
    ]),
  );
});

test('a search by resource ignores letter case, also in records that were filed as they were spelled', async () => {
  const world = await World.create();
  const task = await world.task();
  const ids = [];
  for (const order of ['Café-Σ', 'CAFÉ-ς', 'other'])
    ids.push((await world.record(await world.send(task, read(order)))).intentId);

  const client = new pg.Client(connection().postgres);
  await client.connect();
  afterTest(() => client.end());
  await client.query(`UPDATE ledger.records SET terms = array_replace(terms, $2, $3) WHERE id = $1`, [
    ids[0],
    `${world.tenant} resource order:café-σ`,
    `${world.tenant} resource order:Café-Σ`,
  ]);
  await client.query('BEGIN; SET LOCAL ROLE audit; DROP TABLE audit.spellings');
  await new Spellings().up({ query: async (...statement) => (await client.query(...statement)).rows });
  await client.query('COMMIT');

  const resource = 'order:cafÉ-σ';
  expect((await world.admin.auditRecords({ resource }).all()).map(({ intentId }) => intentId)).toEqual([
    ids[1],
    ids[0],
  ]);
  expect(await world.admin.auditRecords({ resource, principal: 'nobody' }).all()).toEqual([]);
});
