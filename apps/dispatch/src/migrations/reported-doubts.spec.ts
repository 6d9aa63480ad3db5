import { PGlite } from '@electric-sql/pglite';
import { expect, it } from '@jest/globals';
import { initial } from './initial.js';
import { reportedDoubts } from './reported-doubts.js';

/** As the first release stored it. */
const doubtWith = (message: string) => ({
  reason: { code: 'response_lost', message },
  since: 1_798_000_000_000,
  round: 0,
  lookedUp: false,
});

it('marks which open doubts a worker has reported, and keeps all else', async () => {
  const [unreported, reported, unreadable] = [
    'The worker that sent the request stopped before it heard back.',
    'The connection broke.',
    'It said A\0B.',
  ].map(doubtWith);
  const database = await PGlite.create();
  try {
    const runner = { query: (sql: string) => database.exec(sql) } as never;
    await database.exec('CREATE SCHEMA dispatch');
    await new initial().up(runner);
    for (const [order, doubt] of [unreported, reported, unreadable, null].entries()) {
      await database.query(
        `INSERT INTO dispatch.intents
         VALUES (gen_random_uuid(), 'acme', 'acme/shop', 'dispatching', NULL, NULL, false, 1, $1::text::json, '[]', $2, now(), now())`,
        [doubt && JSON.stringify(doubt), order],
      );
    }
    await new reportedDoubts().up(runner);
    expect((await database.query('SELECT doubt FROM dispatch.intents ORDER BY turn')).rows).toEqual([
      { doubt: { ...unreported, isReported: false } },
      { doubt: { ...reported, isReported: true } },
      { doubt: { ...unreadable, isReported: true } },
      { doubt: null },
    ]);
  } finally {
    await database.close();
  }
});
