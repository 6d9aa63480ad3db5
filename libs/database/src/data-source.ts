import pg from 'pg';
import { DataSource, MigrationExecutor } from 'typeorm';
import { explainPostgresTls, postgresSettings } from '#config';
import { SECOND } from '#contracts';
import { Connection } from './connection.js';
import { migration, type Migration } from './migration.js';
import { outboxMigrations } from './outbox.js';
import { Transaction } from './transaction.js';

export interface SchemaOptions {
  url: string;
  schema: string;
  entities: (new () => object)[];
  migrations: Migration[];
  onError: (error: unknown) => void;
}

const restoreGuardMigration = (schema: string): Migration =>
  migration(
    'Pulse1798000000000',
    `CREATE TABLE ${schema}.pulse (count float8 NOT NULL); INSERT INTO ${schema}.pulse VALUES (0);`,
  );

export const dataSourceOf = ({ url, schema, entities, migrations, onError }: SchemaOptions): DataSource =>
  new DataSource({
    type: 'postgres',
    driver: pg,
    url,
    schema,
    entities,
    migrations: [...outboxMigrations(schema), restoreGuardMigration(schema), ...migrations],
    installExtensions: false,
    poolSize: 8,
    connectTimeoutMS: 10 * SECOND,
    poolErrorHandler: onError,
    extra: {
      ...postgresSettings(url),
      pipeline: true,
      keepAlive: true,
      // Left to the system, a query to a server that has vanished would wait two hours.
      keepAliveInitialDelayMillis: 10 * SECOND,
      // A frozen replica must not hold its locks for ever.
      idle_in_transaction_session_timeout: 10 * SECOND,
      idleTimeoutMillis: 60 * SECOND,
    },
  });

/** Connects and migrates, and says how many migrations that took. A lock keeps two replicas from migrating at once. */
export async function openSchema(source: DataSource, schema: string): Promise<number> {
  await source.initialize().catch(explainPostgresTls);
  const runner = source.createQueryRunner();
  return Transaction.run(await Connection.of(runner), async (tx) => {
    await tx.lock([`migrations of ${schema}`]);
    return (await new MigrationExecutor(source, runner).executePendingMigrations()).length;
  }).finally(() => runner.release());
}

export async function migrate(options: SchemaOptions): Promise<number> {
  const source = dataSourceOf(options);
  const count = await openSchema(source, options.schema);
  await source.destroy();
  return count;
}
