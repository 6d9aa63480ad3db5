import { randomUUID } from 'node:crypto';
import { groupBy } from '#async';
import type { Message, Publisher } from '#bus';
import { SECOND } from '#contracts';
import { migration, UNCOMPRESSED, type Migration } from './migration.js';
import { textArray } from './text-array.js';
import type { Transaction } from './transaction.js';

type Query = <Row>(sql: string, parameters: unknown[]) => Promise<Row[]>;

export interface Stored extends Message {
  id: string;
}

/** How long a row is left to whoever is publishing it. */
const LEASE = `interval '3 seconds'`;
/** How long published rows gather, to be removed together. */
const LINGER = SECOND / 4;
const SWEEP_SIZE = 200;
/** How long a topic that failed is left to the sweep, so that batches do not wait on it. */
const QUARANTINE = 3 * SECOND;

export const outboxMigration = (schema: string): Migration =>
  migration(
    'Outbox1798000000000',
    `CREATE TABLE ${schema}.outbox (
       id uuid PRIMARY KEY,
       topic text NOT NULL,
       partition integer,
       key text,
       value text,
       signature text,
       due_at timestamptz NOT NULL
     ) ${UNCOMPRESSED};
     CREATE INDEX ON ${schema}.outbox (due_at);`,
  );

/** Messages that are committed with the change that they announce. A row stays until the bus has acknowledged it. */
export class Outbox {
  readonly #failedAt = new Map<string, number>();
  /** The rows that the bus has taken. */
  readonly #published: string[] = [];

  constructor(
    private readonly schema: string,
    private readonly query: Query,
    private readonly bus: Publisher,
    private readonly onError: (error: unknown) => void,
  ) {}

  async store(tx: Transaction): Promise<Stored[]> {
    const stored = tx.messages.map((message) => ({ ...message, id: randomUUID() }));
    if (stored.length === 0) return stored;
    const fields = ['id', 'topic', 'partition', 'key', 'value', 'signature'] as const;
    await tx.query(
      `INSERT INTO ${this.schema}.outbox (${fields.join(', ')}, due_at)
       SELECT id::uuid, topic, partition::integer, key, value, signature, clock_timestamp() + ${LEASE}
       FROM unnest(${fields.map((_, index) => `$${index + 1}::text[]`).join(', ')}) AS given (${fields.join(', ')})`,
      fields.map((field) => textArray(stored.map((message) => message[field]?.toString() ?? null))),
    );
    return stored;
  }

  /**
   * Returns the topics that did not take their messages. The sweep will try those again.
   * @param patiently tries even the topics that have just failed
   */
  async publish(messages: Stored[], { patiently = false } = {}): Promise<Set<string>> {
    const isSuspect = (topic: string): boolean =>
      performance.now() - (this.#failedAt.get(topic) ?? -Infinity) < QUARANTINE;
    const { true: suspect = [], false: sound = [] } = Object.fromEntries(
      groupBy(messages, ({ topic }) => String(isSuspect(topic))),
    );
    const alone = [...(patiently ? suspect : []), ...((await this.#send(sound)) ? [] : sound)];

    const failed = new Set(patiently ? [] : suspect.map(({ topic }) => topic));
    await Promise.all(
      Array.from(
        groupBy(alone, ({ topic }) => topic),
        async ([topic, group]) => {
          if (await this.#send(group)) return void this.#failedAt.delete(topic);
          this.#failedAt.set(topic, performance.now());
          failed.add(topic);
        },
      ),
    );
    return failed;
  }

  /** Publishes what a crash or an outage left behind, in any replica. Returns whether there may be more. */
  async sweep(): Promise<boolean> {
    const rows = await this.query<{
      id: string;
      topic: string;
      partition: number | null;
      key: string | null;
      value: string | null;
      signature: string | null;
    }>(
      `UPDATE ${this.schema}.outbox SET due_at = now() + ${LEASE}
       WHERE id = ANY(ARRAY(
         SELECT id FROM ${this.schema}.outbox WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
       RETURNING *`,
      [SWEEP_SIZE],
    );
    const messages = rows.map(({ partition, key, signature, ...row }) => ({
      ...row,
      partition: partition ?? undefined,
      key: key ?? undefined,
      signature: signature ?? undefined,
    }));
    await this.publish(messages, { patiently: true });
    return rows.length === SWEEP_SIZE;
  }

  /** Removes the rows of what has been published, without waiting for more. */
  async flush(): Promise<void> {
    const ids = this.#published.splice(0);
    if (ids.length > 0)
      await this.query(`DELETE FROM ${this.schema}.outbox WHERE id = ANY($1)`, [ids]).catch(this.onError);
  }

  async #send(messages: Stored[]): Promise<boolean> {
    if (messages.length === 0) return true;
    try {
      await this.bus.publish(messages);
    } catch (error) {
      this.onError(error);
      return false;
    }
    if (this.#published.length === 0) setTimeout(() => void this.flush(), LINGER).unref();
    for (const { id } of messages) this.#published.push(id);
    return true;
  }
}
