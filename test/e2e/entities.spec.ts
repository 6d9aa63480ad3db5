// Migrations are written by hand, so nothing else says when an entity and its table have drifted apart.
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { DataSource, EntitySchema, getMetadataArgsStorage } from 'typeorm';
import { SERVICES } from '#contracts';
import { sql } from './support/inside.js';

/** Tables that any service may have, and that a library reads and writes in plain SQL. */
const OF_LIBRARIES = ['migrations', 'outbox', 'pulse', 'authority_keys', 'authority_copies', 'exposures'];

/** The tables and columns that only plain SQL uses. */
const WITHOUT_ENTITY = {
  grants: ['grants.scim_members', 'grants.provisioning', 'grants.signals', 'grants.restorations'],
  policy: [
    'policy.task_secrets',
    'policy.requests',
    'policy.memories',
    'policy.vouched',
    'policy.text_filters',
    'policy.previews',
    'policy.uploads',
    'policy.endings',
    'policy.unknowns',
    'policy.intents.is_erasable',
  ],
  approvals: [
    'approvals.cancellations',
    'approvals.askings',
    'approvals.notices',
    'approvals.notifications',
    'approvals.leases',
  ],
  credentials: ['credentials.minted_tokens', 'credentials.parked.size'],
  dispatch: [
    'dispatch.stops',
    'dispatch.settlements',
    'dispatch.budgets',
    'dispatch.link_files',
    'dispatch.mcp_sessions',
  ],
  audit: ['audit.tenants', 'audit.progress', 'audit.retentions', 'audit.spellings', 'audit.drafts.failed_at'],
};

const COLUMNS = `
  SELECT nspname || '.' || relname AS table, attname AS name, atttypid::regtype::text AS type, relkind = 'v' AS "isView",
    NOT attnotnull AS nullable,
    EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY(indkey)) AS primary
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE nspname = ANY($1) AND relkind IN ('r', 'p', 'v') AND attnum > 0 AND NOT attisdropped`;

/** Every class in the service's source that is declared an entity, wherever its file is. */
async function entitiesOf(service) {
  const folder = resolve(import.meta.dirname, `../../apps/${service}/src`);
  const declaring = readdirSync(folder, { recursive: true })
    .map((file) => resolve(folder, file))
    .filter((file) => file.endsWith('.ts') && readFileSync(file, 'utf8').includes('@Entity('));
  const exported = [];
  for (const file of declaring) exported.push(...Object.values(await import(file)));
  return exported.filter((each) => getMetadataArgsStorage().tables.some(({ target }) => target === each));
}

async function declaredColumns(schema, entities) {
  const source = new DataSource({ type: 'postgres', schema, entities });
  await source.buildMetadatas();
  const columns = source.entityMetadatas.flatMap(({ tablePath: table, columns }) =>
    columns.map((column) => ({
      ...{ table, name: column.databaseName, nullable: column.isNullable, primary: column.isPrimary },
      type: `${source.driver.normalizeType(column)}${column.isArray ? '[]' : ''}`,
    })),
  );
  const types = await sql('SELECT name::regtype::text AS type FROM unnest($1::text[]) AS name', [
    columns.map(({ type }) => type),
  ]);
  return columns.map((column, index) => ({ ...column, ...types[index] }));
}

const pathOf = ({ table, name }) => `${table}.${name}`;

/** Where the entities and their schemas differ, and what the schemas have beyond the entities. */
async function compare(service, entities) {
  const declared = await declaredColumns(service, entities);
  const tables = new Set(declared.map(({ table }) => table));
  const migrated = await sql(COLUMNS, [[service, ...[...tables].map((table) => table.split('.')[0])]]);
  const drift = declared.flatMap((column) => {
    const real = migrated.find((each) => pathOf(each) === pathOf(column));
    if (!real) return [`${pathOf(column)} is not migrated`];
    // A view has no keys, and PostgreSQL takes all its columns to be nullable.
    return (real.isView ? ['type'] : ['type', 'nullable', 'primary'])
      .filter((aspect) => column[aspect] !== real[aspect])
      .map((aspect) => `${pathOf(column)}: ${aspect} is ${real[aspect]}, not ${column[aspect]}`);
  });
  const undeclared = migrated
    .filter((column) => !declared.some((each) => pathOf(each) === pathOf(column)))
    .map((column) => (tables.has(column.table) ? pathOf(column) : column.table))
    .filter((name) => !OF_LIBRARIES.some((table) => name === `${service}.${table}`));
  return { drift, undeclared: [...new Set(undeclared)].sort() };
}

test.each(SERVICES)("%s's entities and its migrated schema agree", async (service) => {
  expect(await compare(service, await entitiesOf(service))).toEqual({
    drift: [],
    undeclared: WITHOUT_ENTITY[service].toSorted(),
  });
});

test('each way in which an entity can drift is named', async () => {
  const drifted = new EntitySchema({
    name: 'dead_letters',
    columns: {
      id: { type: 'text', primary: true },
      grant_id: { type: 'text', primary: true },
      at: { type: 'timestamptz', nullable: true },
      colour: { type: 'text' },
    },
  });
  const { drift, undeclared } = await compare('audit', [drifted]);
  expect(drift).toEqual([
    'audit.dead_letters.id: type is uuid, not text',
    'audit.dead_letters.grant_id: primary is false, not true',
    'audit.dead_letters.at: nullable is false, not true',
    'audit.dead_letters.colour is not migrated',
  ]);
  expect(undeclared).toEqual(expect.arrayContaining(['audit.dead_letters.body', 'audit.drafts']));
});
