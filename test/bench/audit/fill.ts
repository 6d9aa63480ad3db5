import type pg from 'pg';
import type { QueryRunner } from 'typeorm';
import { Facts } from '../../../apps/audit/src/migrations/facts.js';

export const START = Date.parse('2025-01-01T00:00:00Z');
export const SECONDS_APART = 30;

// Record n is a copy of a real one, filed as if 500 users had made five calls per task.
const COPY = `
  INSERT INTO ledger.records (id, sequence, tenant, decided_at, position, terms, body, details, leaf)
  SELECT gen_random_uuid(), 1, tenant, $2::timestamptz + n * interval '${SECONDS_APART} seconds', position,
    ARRAY[
      tenant || ' requestId request-' || n,
      tenant || ' externalId ext-' || n,
      tenant || ' task task-' || n / 5,
      tenant || ' grant grant-' || n / 5,
      tenant || ' session session-' || n / 50,
      tenant || ' resource order:' || n % 100000,
      tenant || ' resource repo:org-' || n % 7 || '/app-' || n / 2000 || '/file-' || n % 100,
      tenant || ' principal user-' || n / 5 % 500,
      tenant || ' actor agent-' || n / 5 % 10,
      tenant || ' tool tool-' || n % 19,
      tenant || ' status ' || CASE WHEN n % 23 = 0 THEN 'denied' ELSE 'succeeded' END,
      tenant || ' reason ' || CASE WHEN n % 23 = 0 THEN 'outside_authority' ELSE 'done' END
    ], body, details, -n
  FROM (SELECT * FROM ledger.records WHERE tenant = $1 LIMIT 1) AS original, generate_series(1, $3) AS n`;

// The copies have no documents, so the migration takes them for erased.
const PRICE = `
  UPDATE audit.facts SET is_erased = false, amount = 12.34, currency = CASE WHEN agent < 'agent-5' THEN 'AUD' ELSE 'USD' END
  WHERE is_erased`;

/** Makes the facts as an upgrade does, and returns how many milliseconds that took. */
export async function migrate(database: pg.Client): Promise<number> {
  const start = performance.now();
  await database.query('BEGIN; SET LOCAL ROLE audit; DROP TABLE audit.facts');
  const query = async (sql: string, values?: unknown[]) => (await database.query<object>(sql, values)).rows;
  await new Facts().up({ query } as QueryRunner);
  await database.query('COMMIT');
  const took = performance.now() - start;

  await database.query('BEGIN; DROP INDEX audit.facts_by_term');
  await database.query(PRICE);
  await database.query('COMMIT');
  await database.query('VACUUM FULL audit.facts');
  await database.query('CREATE INDEX facts_by_term ON audit.facts USING gin (terms)');
  await database.query('VACUUM ANALYZE audit.facts');
  await database.query('SELECT pg_stat_force_next_flush()');
  return took;
}

/** Adds rows past the sealer, so they have no leaves. The indexes are made again after, which is quicker. */
export async function fill(database: pg.Client, tenant: string, count: number): Promise<void> {
  const { rows: indexes } = await database.query<{ indexname: string; indexdef: string }>(
    `SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'ledger' AND indexname LIKE 'records_by_%'`,
  );
  await database.query(`SET maintenance_work_mem = '1GB'`);
  for (const { indexname } of indexes) await database.query(`DROP INDEX ledger.${indexname}`);
  await database.query(COPY, [tenant, new Date(START), count]);
  for (const { indexdef } of indexes) await database.query(indexdef);
  await database.query('VACUUM ANALYZE ledger.records');
}
