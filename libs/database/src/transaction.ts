import type { EntityManager, EntityTarget, ObjectLiteral } from 'typeorm';
import type { Message } from '#bus';
import type { Connection } from './connection.js';
import { textArray } from './text-array.js';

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

  readonly relayed: Message[] = [];
  /** Of the first statement that failed while nobody waited for it. */
  #failure: { error: unknown } | undefined;
  #isOver = false;

  private constructor(private readonly connection: Connection) {}

  /** Resolves only once the work is committed, even if it has caught the error of one of its statements. */
  static async run<Value>(connection: Connection, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    const tx = new Transaction(connection);
    // TypeORM would otherwise refuse to lock rows, and begin a transaction of its own.
    Object.assign(connection.runner, { isTransactionActive: true });
    tx.send('START TRANSACTION');
    try {
      const value = await work(tx).finally(() => (tx.#isOver = true));
      // After a failed statement, PostgreSQL answers COMMIT with the tag ROLLBACK, and no error.
      if ((await connection.query('COMMIT')).command === 'COMMIT' && !tx.#failure) return value;
      throw new Error('The transaction was rolled back, because a statement in it failed.');
    } catch (error) {
      await connection.query('ROLLBACK').catch(() => undefined);
      throw tx.#failure ? tx.#failure.error : error;
    }
  }

  get manager(): EntityManager {
    return this.connection.runner.manager;
  }

  /** Statements run in the order of the calls, so those that are awaited together cost one round trip. */
  async query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    // One branch of the work may outlive another that failed. Behind the ROLLBACK, its statement would commit by itself.
    if (this.#isOver) throw new Error('The transaction is over.');
    return (await this.connection.query(sql, parameters)).rows as Row[];
  }

  /** Does not wait for the statement. If it fails, so does the transaction, with its error. */
  send(sql: string, parameters: unknown[] = []): void {
    if (this.#isOver) throw new Error('The transaction is over.');
    this.connection.query(sql, parameters).catch((error: unknown) => (this.#failure ??= { error }));
  }

  /** The messages are committed with the transaction, in the outbox. */
  emit(...messages: Message[]): void {
    this.messages.push(...messages);
  }

  /**
   * The messages are published after the commit, and not stored. A crash in between loses them, so this is only for a
   * stage that says the same again when its record is delivered again.
   */
  relay(...messages: Message[]): void {
    this.relayed.push(...messages);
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
   * Only `keep` waits for the statement: the others are as `send`.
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
    const sql = `INSERT INTO ${tablePath} (${list(({ name }) => name)})
       SELECT ${list(({ name, type }) => `${name}::${type}`)}
       FROM unnest(${list((_, index) => `$${index + 1}::text[]`)}) AS given (${list(({ name }) => name)})
       ${conflict[onConflict]}`;
    const values = columns.map(({ propertyName, type }) =>
      textArray(rows.map((row) => asText(row[propertyName], type))),
    );
    if (onConflict !== 'keep') {
      this.send(sql, values);
      return rows;
    }
    const written = await this.query<Record<string, unknown>>(sql, values);
    const fresh = new Set(written.map((row) => JSON.stringify(Object.values(row))));
    return rows.filter((row) =>
      fresh.delete(JSON.stringify(primaryColumns.map(({ propertyName }): unknown => row[propertyName]))),
    );
  }
}
