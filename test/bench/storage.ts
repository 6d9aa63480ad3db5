import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const TABLES = `
  SELECT relid::regclass::text AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables`;

const sum = (sizes) => Object.values(sizes).reduce((total, bytes) => total + bytes, 0);

/** The bytes of each topic's segments. */
function topicSizes({ stack }) {
  const [data, sizes] = [join(stack.directory, 'kafka/data'), {}];
  for (const file of readdirSync(data, { recursive: true }).filter((name) => /^writ\..*\.log$/.test(name))) {
    const topic = file.replace(/-\d+\/.*/, '');
    sizes[topic] = (sizes[topic] ?? 0) + (statSync(join(data, file), { throwIfNoEntry: false })?.size ?? 0);
  }
  return sizes;
}

/** After a plain vacuum, which is what the server does by itself within a minute. */
async function sizesOf(writ) {
  const [{ wal }] = (await writ.sql(`SELECT (pg_current_wal_lsn() - '0/0')::float8 AS wal`)).rows;
  await writ.sql('VACUUM');
  const tables = Object.fromEntries((await writ.sql(TABLES)).rows.map(({ name, bytes }) => [name, bytes]));
  return { wal, tables, topics: topicSizes(writ) };
}

/** Adds to a measurement the KB that each call left in PostgreSQL and Kafka, and wrote to the write-ahead log. */
export async function withStorage(writ, measure) {
  const before = await sizesOf(writ);
  const figures = await measure();
  const after = await sizesOf(writ);
  const each = (bytes) => bytes / figures.count / 1000;
  const growthOf = (kind) =>
    Object.entries(after[kind])
      .map(([name, bytes]) => [name, each(bytes - (before[kind][name] ?? 0))])
      .filter(([, kilobytes]) => kilobytes >= 0.05);
  const kilobytes = {
    postgres: each(sum(after.tables) - sum(before.tables)),
    kafka: each(sum(after.topics) - sum(before.topics)),
    wal: each(after.wal - before.wal),
    ...{ tables: Object.fromEntries(growthOf('tables')), topics: Object.fromEntries(growthOf('topics')) },
  };
  return { ...figures, kilobytes };
}
