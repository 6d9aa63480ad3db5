import type { DataSource, EntityManager } from 'typeorm';
import type { Message, Publisher } from '#bus';
import { Problem } from '#contracts';
import { Connection } from './connection.js';
import { dataSourceOf, openSchema, type SchemaOptions } from './data-source.js';
import { isDeadlock } from './errors.js';
import { Outbox } from './outbox.js';
import { Transaction } from './transaction.js';

export interface DatabaseOptions extends SchemaOptions {
  bus: Publisher;
}

const DEADLOCK_TRIES = 5;

/** A service's own schema. It relies on no state of a connection, because embedded mode and poolers share them. */
export class Database {
  readonly schema: string;
  readonly outbox: Outbox;
  readonly #source: DataSource;
  #prepares = false;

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
    this.#prepares = await this.#connected((connection) => connection.hasOwnSession());
  }

  async close(): Promise<void> {
    await this.outbox.flush();
    await this.#source.destroy();
  }

  query<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    return this.#connected(async (connection) => (await connection.query(sql, parameters)).rows as Row[]);
  }

  /**
   * Commits the work together with the messages that it emitted, and then publishes them.
   * After a deadlock the work runs again, so it must change nothing outside the transaction.
   */
  async transaction<Value>(work: (tx: Transaction) => Promise<Value> | Value): Promise<Value> {
    const { value, stored, tx } = await this.#inTransaction(async (tx) => ({
      tx,
      value: await work(tx),
      stored: this.outbox.store(tx),
    }));
    const { acknowledged, relayed } = tx;
    const failed = await this.outbox.publish(stored, { relayed, patiently: acknowledged.size > 0 });
    if ([...acknowledged].some((topic) => failed.has(topic))) {
      throw new Problem(
        'unavailable',
        'The change is stored, but is not in force until the bus takes it. Send it again to be sure.',
      );
    }
    return value;
  }

  /** As `Transaction.relay`, for a stage that has nothing to commit. */
  async relay(relayed: Message[]): Promise<void> {
    await this.outbox.publish([], { relayed });
  }

  async #inTransaction<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#connected((connection) => Transaction.run(connection, work));
      } catch (error) {
        if (!isDeadlock(error) || tries === DEADLOCK_TRIES) throw error;
      }
    }
  }

  async #connected<Value>(work: (connection: Connection) => Promise<Value>): Promise<Value> {
    const runner = this.#source.createQueryRunner();
    try {
      return await work(await Connection.of(runner, this.#prepares));
    } finally {
      await runner.release();
    }
  }
}
