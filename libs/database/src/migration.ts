import type { MigrationInterface, QueryRunner } from 'typeorm';

export type Migration = new () => MigrationInterface;

/**
 * A TypeORM migration from SQL. The name ends in a 13-digit timestamp, which orders it.
 * There is no way down: undoing one would drop what users have stored.
 */
export const migration = (name: string, sql: string): Migration =>
  class implements MigrationInterface {
    readonly name = name;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error(`${name} cannot be undone. Restore a backup instead.`));
    }
  };

/** For a table that every intent passes through. A row that fits a page is then neither compressed nor moved out. */
export const UNCOMPRESSED = 'WITH (toast_tuple_target = 8160)';

/**
 * SQL that has these columns' long values compressed with lz4, which costs a tenth of PostgreSQL's own method. A server
 * that was built without it keeps its own.
 */
export const compressed = (table: string, columns: string[]): string =>
  `DO $$ BEGIN
     ALTER TABLE ${table} RESET (toast_tuple_target), ${columns.map((column) => `ALTER "${column}" SET COMPRESSION lz4`).join(', ')};
   EXCEPTION WHEN feature_not_supported THEN NULL; END $$;`;
