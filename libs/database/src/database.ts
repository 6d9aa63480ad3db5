import type { DataSource, EntityManager, QueryRunner } from 'typeorm';
import type { Publisher } from '#bus';
import { Problem } from '#contracts';
import { commit } from './commit.js';
import { dataSourceOf, openSchema, type SchemaOptions } from './data-source.js';
import { isDeadlock } from './errors.js';
import { Outbox, type Stored } from './outbox.js';
import { rowsOf, Transaction } from './transaction.js';

export interface DatabaseOptions extends SchemaOptions {
  bus: Publisher;
}

const DEADLOCK_TRIES = 5;

/** A service's own schema. It keeps no state on a connection, because embedded mode has only one. */
export class Database {
  readonly schema: string;
  readonly outbox: Outbox;
  readonly #source: DataSource;

  constructor(options: DatabaseOptions) {
    const { schema, bus, onError } = options;
    this.schema = schema;
    this.outbox = new Outbox(schema, (sql, parameters) => this.query(sql, parameters), bus, onError);
    this.#source = dataSourceOf(options);
  }

  /** For reads outside a transaction. */
  get manager(): EntityManager {
    return this.#source.manager;
  }

  /** Connects and migrates. */
  async open(): Promise<void> {
    await openSchema(this.#source, this.schema);
  }

  async close(): Promise<void> {
    await this.outbox.flush();
    await this.#source.destroy();
  }

  query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    return this.#withRunner((runner) => rowsOf(runner, sql, parameters));
  }

  /**
   * Commits the work together with the messages that it emitted, and then publishes them.
   * After a deadlock the work runs again, so it must change nothing outside the transaction.
   */
  async transaction<Value>(work: (tx: Transaction) => Promise<Value> | Value): Promise<Value> {
    const { value, stored, tx } = await this.#inTransaction(async (runner) => {
      const tx = new Transaction(runner);
      return { tx, value: await work(tx), stored: await this.outbox.store(tx) };
    });
    await this.#publish(stored, tx.acknowledged);
    return value;
  }

  async #publish(stored: Stored[], acknowledged: Set<string>): Promise<void> {
    const failed = await this.outbox.publish(stored, { patiently: acknowledged.size > 0 });
    if ([...acknowledged].some((topic) => failed.has(topic))) {
      throw new Problem(
        'unavailable',
        'The change is stored, but is not in force until the bus takes it. Send it again to be sure.',
      );
    }
  }

  async #inTransaction<Value>(work: (runner: QueryRunner) => Promise<Value>): Promise<Value> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#withRunner((runner) => commit(runner, work));
      } catch (error) {
        if (!isDeadlock(error) || tries === DEADLOCK_TRIES) throw error;
      }
    }
  }

  async #withRunner<Value>(work: (runner: QueryRunner) => Promise<Value>): Promise<Value> {
    const runner = this.#source.createQueryRunner();
    try {
      return await work(runner);
    } finally {
      await runner.release();
    }
  }
}
