import { setTimeout } from 'node:timers/promises';
import { Command } from 'commander';
import pg from 'pg';
import type { WritClient } from '#client';
import { DAY, messageOf, SECOND, type AuditQuery } from '#contracts';
import { LocalTenant } from '../../../apps/demo/src/local-tenant.js';
import { withTemporaryStack } from '../temporary-stack.js';
import { fill, SECONDS_APART, START } from './fill.js';
import { makeOneRecord } from './one-record.js';

const RECORDS = 1_000_000;
const REPEATS = 20;
const PAGE = 50;

const dayOf = (day: number): string => new Date(START + day * DAY).toISOString();

/** Each query with the number of records that it must find. */
function queries(auditor: WritClient): [string, number, () => Promise<number>][] {
  const search = (query: Partial<AuditQuery>) => async () =>
    (await auditor.auditRecords({ ...query, limit: PAGE }).page()).items.length;
  const countDay = async (): Promise<number> =>
    (await auditor.reports.statistics({ from: dayOf(100), to: dayOf(101), per: 'hour' })).reduce(
      (sum, { count }) => sum + count,
      0,
    );
  return [
    ['newest', PAGE, search({})],
    ['a day long ago', PAGE, search({ from: dayOf(10), to: dayOf(11) })],
    ['one request', 1, search({ requestId: 'request-7' })],
    ['one task', 5, search({ task: 'task-7' })],
    ['one resource', 10, search({ resource: 'order:7' })],
    ['one user', PAGE, search({ principal: 'user-7' })],
    ['a user with no records', 0, search({ principal: 'nobody' })],
    ['all that succeeded', PAGE, search({ status: 'succeeded' })],
    ['denials of one agent and tool', PAGE, search({ actor: 'agent-7', tool: 'tool-7', status: 'denied' })],
    ['hourly counts of a day', DAY / SECOND / SECONDS_APART, countDay],
  ];
}

async function scansOf(database: pg.Client): Promise<{ sequential: number; indexed: number }> {
  const { rows } = await database.query<{ sequential: number; indexed: number }>(
    `SELECT seq_scan::integer AS sequential, idx_scan::integer AS indexed FROM pg_stat_user_tables WHERE relid = 'ledger.records'::regclass`,
  );
  if (!rows[0]) throw new Error('PostgreSQL keeps no statistics for ledger.records.');
  return rows[0];
}

async function measure(tenant: LocalTenant, database: pg.Client): Promise<void> {
  await makeOneRecord(tenant);
  console.error(`Adding ${RECORDS} records.`);
  await fill(database, tenant.id, RECORDS);
  const before = await scansOf(database);

  const figures = [];
  for (const [query, expected, run] of queries(await tenant.signInAsAdmin())) {
    const times = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const start = performance.now();
      const found = await run();
      times.push(Math.round(performance.now() - start));
      if (found !== expected) throw new Error(`"${query}" found ${found} records, not ${expected}.`);
    }
    times.sort((a, b) => a - b);
    figures.push({ query, found: expected, 'median ms': times[REPEATS / 2], 'slowest ms': times.at(-1) });
  }
  console.table(figures);

  // An idle connection reports its scans within ten seconds.
  await setTimeout(12 * SECOND);
  const after = await scansOf(database);
  const sequential = after.sequential - before.sequential;
  const indexed = after.indexed - before.indexed;
  if (indexed < figures.length * REPEATS) throw new Error('PostgreSQL has not counted the scans.');
  console.log(`Scans of the records: ${indexed} by index, ${sequential} sequential.`);
  if (sequential > 0) process.exitCode = 1;
}

async function runOn(directory: string): Promise<void> {
  const tenant = new LocalTenant(directory, 'benchmark');
  const database = new pg.Client(tenant.connection.postgres);
  await database.connect();
  try {
    await measure(tenant, database);
  } finally {
    await database.end();
  }
}

try {
  await new Command('audit-benchmark')
    .description('Time audit queries over a million records, on a stack of its own.')
    .action(() => withTemporaryStack(runOn))
    .parseAsync();
} catch (error) {
  console.error(`The benchmark failed: ${messageOf(error)}`);
  process.exit(1);
}
