import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { Database } from '#database';
import { outboxMigrations } from '../../libs/database/src/outbox.js';
import { connection } from '../support/stack.js';
import { sql } from './support/inside.js';
import { afterTest } from './support/world.js';

/** A schema of its own, and a bus whose topics can refuse. */
async function open(before = async (_schema) => {}) {
  const schema = `scratch_${randomUUID().slice(0, 8)}`;
  await sql(`CREATE SCHEMA ${schema}`);
  await before(schema);
  const [published, refusing] = [[], new Set()];
  const publish = async (messages) => {
    if (messages.some(({ topic }) => refusing.has(topic))) throw new Error('No leader.');
    published.push(...messages);
  };
  const settings = { schema, entities: [], migrations: [], bus: { publish }, onError: () => {} };
  const database = new Database({ url: connection().postgres, ...settings });
  await database.open();
  afterTest(async () => (await database.close(), sql(`DROP SCHEMA ${schema} CASCADE`)));
  const sweep = async () => (
    await sql(`UPDATE ${schema}.outbox SET due_at = now()`),
    database.outbox.sweep()
  );
  return { database, schema, published, refusing, sweep };
}

test('a statement that fails unheeded fails its transaction, which publishes nothing, and the next one works', async () => {
  const { database, published } = await open();
  const careless = database.transaction((tx) => tx.query('SELECT 1 / 0').catch(() => 'ignored'));
  await expect(careless).rejects.toThrow('rolled back');
  for (const next of [() => {}, (tx) => tx.query('SELECT 1')]) {
    const hasty = database.transaction(async (tx) => {
      tx.send('SELECT 1 / $1::int', [0]);
      tx.relay({ topic: 'a', value: 'done' });
      await next(tx);
    });
    await expect(hasty).rejects.toThrow('division by zero');
  }
  expect(await database.transaction((tx) => tx.query('SELECT 1 AS one'))).toEqual([{ one: 1 }]);
  expect(published).toEqual([]);
});

test('what is relayed is stored only if its topic refuses it, and then goes out whole', async () => {
  const { database, schema, published, refusing, sweep } = await open();
  const refused = [
    { topic: 'b', partition: 2, key: 'k', value: '{"a":"\\u0000 é,}"}', signature: 's' },
    { topic: 'b', value: null },
  ];
  refusing.add('b');
  await database.relay([refused[0], { topic: 'a', value: 'taken' }, refused[1]]);
  expect(published.splice(0)).toEqual([{ topic: 'a', value: 'taken' }]);
  expect(await sql(`SELECT topic FROM ${schema}.outbox`)).toEqual([{ topic: 'b' }]);
  refusing.clear();
  await sweep();
  expect(published).toEqual(refused);
});

test('a message that format 1 left in an outbox goes out', async () => {
  const { published, sweep } = await open(async (schema) => {
    const first = new (outboxMigrations(schema)[0])();
    await first.up({ query: sql });
    await sql(`
      CREATE TABLE ${schema}.migrations (id serial PRIMARY KEY, timestamp bigint, name text);
      INSERT INTO ${schema}.migrations (timestamp, name) VALUES (1798000000000, '${first.name}');
      INSERT INTO ${schema}.outbox VALUES (gen_random_uuid(), 'a', 3, NULL, 'left', 'signed', now())`);
  });
  await sweep();
  expect(published).toEqual([{ topic: 'a', partition: 3, value: 'left', signature: 'signed' }]);
});

test('a prepared statement works again after a migration has changed what it returns', async () => {
  const { database, schema } = await open();
  const read = () => database.query(`SELECT * FROM ${schema}.pulse WHERE count >= $1`, [0]);
  await read();
  await sql(`ALTER TABLE ${schema}.pulse ADD more integer`);
  expect(await read().catch(read)).toEqual([{ count: 0, more: null }]);
});
