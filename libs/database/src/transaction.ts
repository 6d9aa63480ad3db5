import type { EntityManager, EntityTarget, ObjectLiteral, QueryRunner } from 'typeorm';
import type { Message } from '#bus';
import { textArray } from './text-array.js';

export async function rowsOf<Row>(runner: QueryRunner, sql: string, parameters: unknown[]): Promise<Row[]> {
  return (await runner.query(sql, parameters, true)).records as Row[];
}

const arrayLiteral = (items: string[]): string =>
  `{${items.map((item) => `"${item.replace(/["\\]/g, '\\$&')}"`).join(',')}}`;

function asText(value: unknown, type: string): string | null {
  if (value === undefined || value === null) return null;
  if (type === 'json') return JSON.stringify(value);
  if (Array.isArray(value)) return arrayLiteral(value.map(String));
  return value instanceof Date
    ? value.toISOString()
    : (value as string | number | boolean | bigint).toString();
}

/** One transaction. It does no other I/O: what it emits is published after it has committed. */
export class Transaction {
  readonly messages: Message[] = [];
  /** Topics whose failure the caller must hear of. Their messages stay in the outbox either way. */
  readonly acknowledged = new Set<string>();

  constructor(private readonly runner: QueryRunner) {}

  get manager(): EntityManager {
    return this.runner.manager;
  }

  query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    return rowsOf(this.runner, sql, parameters);
  }

  emit(...messages: Message[]): void {
    this.messages.push(...messages);
  }

  /** The database's clock, which all replicas share. */
  async now(): Promise<number> {
    const [row] = await this.query<{ now: Date }>('SELECT clock_timestamp() AS now');
    return row?.now.getTime() ?? NaN;
  }

  /** Locks names, whether or not a row exists for them, until the transaction ends. A fixed order avoids deadlocks. */
  async lock(names: string[]): Promise<void> {
    await this.query(
      `SELECT pg_advisory_xact_lock(id)
       FROM (SELECT DISTINCT hashtextextended(name, 0) AS id FROM unnest($1::text[]) AS name ORDER BY id) AS ids`,
      [names],
    );
  }

  /** The rows with these ids, locked in a fixed order until the transaction ends. */
  async lockAll<Row extends { id: string }>(
    entity: EntityTarget<Row>,
    ids: string[],
  ): Promise<Map<string, Row>> {
    if (ids.length === 0) return new Map();
    const { tablePath, columns } = this.manager.dataSource.getMetadata(entity);
    const list = columns
      .map(({ databaseName, propertyName }) => `"${databaseName}" AS "${propertyName}"`)
      .join(', ');
    const rows = await this.query<Row>(
      `SELECT ${list} FROM ${tablePath} WHERE id = ANY($1) ORDER BY id FOR UPDATE`,
      [ids],
    );
    return new Map(rows.map((row) => [row.id, row]));
  }

  /**
   * Writes any number of whole rows in one statement.
   * `onConflict` says what happens to a row whose primary key exists. Returns the rows that were written.
   */
  async writeAll<Row extends ObjectLiteral>(
    entity: EntityTarget<Row>,
    rows: Row[],
    onConflict: 'fail' | 'keep' | 'replace' = 'fail',
  ): Promise<Row[]> {
    if (rows.length === 0) return [];
    const { tablePath, columns: all, primaryColumns } = this.manager.dataSource.getMetadata(entity);
    const columns = all.map(({ databaseName, propertyName, type, isArray }) => ({
      name: `"${databaseName}"`,
      propertyName,
      type: `${String(type)}${isArray ? '[]' : ''}`,
    }));
    const list = (each: (column: (typeof columns)[number], index: number) => string): string =>
      columns.map(each).join(', ');
    const key = primaryColumns.map(({ databaseName }) => `"${databaseName}"`).join(', ');
    const conflict = {
      fail: '',
      keep: `ON CONFLICT DO NOTHING RETURNING ${key}`,
      replace: `ON CONFLICT (${key}) DO UPDATE SET ${list(({ name }) => `${name} = excluded.${name}`)}`,
    };
    const written = await this.query<Record<string, unknown>>(
      `INSERT INTO ${tablePath} (${list(({ name }) => name)})
       SELECT ${list(({ name, type }) => `${name}::${type}`)}
       FROM unnest(${list((_, index) => `$${index + 1}::text[]`)}) AS given (${list(({ name }) => name)})
       ${conflict[onConflict]}`,
      columns.map(({ propertyName, type }) => textArray(rows.map((row) => asText(row[propertyName], type)))),
    );
    if (onConflict !== 'keep') return rows;
    const fresh = new Set(written.map((row) => JSON.stringify(Object.values(row))));
    return rows.filter((row) =>
      fresh.delete(JSON.stringify(primaryColumns.map(({ propertyName }): unknown => row[propertyName]))),
    );
  }
}
