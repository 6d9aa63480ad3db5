import { randomUUID } from 'node:crypto';
import { groupBy } from '#async';
import type { Message, Publisher } from '#bus';
import { SECOND } from '#contracts';
import { compressed, migration, UNCOMPRESSED, type Migration } from './migration.js';
import { textArray } from './text-array.js';
import type { Transaction } from './transaction.js';

type Query = <Row>(sql: string, parameters: unknown[]) => Promise<Row[]>;

/** What one transaction has for one topic. It has no id unless it is a row of the outbox. */
interface Parcel {
  id?: string;
  topic: string;
  messages: Message[];
}

/** Each array has an item for each message. */
interface Row {
  id: string;
  topic: string;
  partition: (number | null)[] | null;
  key: (string | null)[] | null;
  value: (string | null)[];
  signature: (string | null)[] | null;
}

const FIELDS = ['partition', 'key', 'value', 'signature'] as const;
const COLUMNS = `id, topic, ${FIELDS.join(', ')}`;

/** How long a row is left to whoever is publishing it. */
const LEASE = `interval '3 seconds'`;
/** How long published rows gather, to be removed together. */
const LINGER = SECOND / 4;
const SWEEP_SIZE = 20;
/** How long a topic that failed is left to the sweep, so that batches do not wait on it. */
const QUARANTINE = 3 * SECOND;

export const outboxMigrations = (schema: string): Migration[] => [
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
  ),
  migration(
    'Parcels1798000000001',
    `ALTER TABLE ${schema}.outbox ${FIELDS.map((field) => `ALTER ${field} TYPE ${field === 'partition' ? 'integer' : 'text'}[] USING ARRAY[${field}]`).join(', ')};
     ${compressed(`${schema}.outbox`, ['key', 'value', 'signature'])}`,
  ),
];

/** Copying a message reads its value, which may be serialized only then. */
const parcelsOf = (messages: Message[]): Parcel[] =>
  Array.from(
    groupBy(messages, ({ topic }) => topic),
    ([topic, group]) => ({ topic, messages: group.map((message) => ({ ...message })) }),
  );

const parcelIn = ({ id, topic, ...row }: Row): Parcel => ({
  id,
  topic,
  messages: row.value.map((value, index) => ({
    topic,
    value,
    partition: row.partition?.[index] ?? undefined,
    key: row.key?.[index] ?? undefined,
    signature: row.signature?.[index] ?? undefined,
  })),
});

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

  store(tx: Transaction): Parcel[] {
    const parcels = parcelsOf(tx.messages);
    if (parcels.length > 0) tx.send(...this.#insertion(parcels));
    return parcels;
  }

  /** What is stored for a partition. */
  async waitingFor(tx: Transaction, topic: string, partition: number): Promise<Parcel[]> {
    const sql = `SELECT ${COLUMNS} FROM ${this.schema}.outbox WHERE topic = $1 AND $2 = ANY(partition)`;
    return (await tx.query<Row>(sql, [topic, partition])).map(parcelIn);
  }

  /**
   * Returns the topics that did not take their messages. The sweep will try those again.
   * @param relayed are stored only if their topic does not take them
   * @param patiently tries even the topics that have just failed
   */
  async publish(stored: Parcel[], { relayed = [] as Message[], patiently = false }): Promise<Set<string>> {
    const parcels = [...stored, ...parcelsOf(relayed)];
    const isSuspect = ({ topic }: Parcel): boolean =>
      performance.now() - (this.#failedAt.get(topic) ?? -Infinity) < QUARANTINE;
    const { true: suspect = [], false: sound = [] } = Object.fromEntries(
      groupBy(parcels, (parcel) => String(isSuspect(parcel))),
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
    const unstored = parcels.filter(({ id, topic }) => id === undefined && failed.has(topic));
    if (unstored.length > 0) await this.query(...this.#insertion(unstored));
    return failed;
  }

  /** Publishes what a crash or an outage left behind, in any replica. Returns whether there may be more. */
  async sweep(): Promise<boolean> {
    const rows = await this.query<Row>(
      `UPDATE ${this.schema}.outbox SET due_at = now() + ${LEASE}
       WHERE id = ANY(ARRAY(
         SELECT id FROM ${this.schema}.outbox WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
       RETURNING ${COLUMNS}`,
      [SWEEP_SIZE],
    );
    await this.publish(rows.map(parcelIn), { patiently: true });
    return rows.length === SWEEP_SIZE;
  }

  /** Removes the rows of what has been published, without waiting for more. */
  async flush(): Promise<void> {
    const ids = this.#published.splice(0);
    if (ids.length > 0)
      await this.query(`DELETE FROM ${this.schema}.outbox WHERE id = ANY($1)`, [ids]).catch(this.onError);
  }

  /** Gives each parcel its id. One row for a batch costs far less than a row for each message, and compresses well. */
  #insertion(parcels: Parcel[]): [sql: string, parameters: unknown[]] {
    const messages = parcels.flatMap((parcel) => parcel.messages);
    let last = 0;
    return [
      `INSERT INTO ${this.schema}.outbox (${COLUMNS}, due_at)
       SELECT id, topic, ($5::text[])[first:last]::integer[], ($6::text[])[first:last], ($7::text[])[first:last],
         ($8::text[])[first:last], clock_timestamp() + ${LEASE}
       FROM unnest($1::uuid[], $2::text[], $3::integer[], $4::integer[]) AS given (id, topic, size, last),
         LATERAL (SELECT last - size + 1 AS first) AS slice`,
      [
        parcels.map((parcel) => (parcel.id = randomUUID())),
        parcels.map(({ topic }) => topic),
        parcels.map((parcel) => parcel.messages.length),
        parcels.map((parcel) => (last += parcel.messages.length)),
        ...FIELDS.map((field) => textArray(messages.map((message) => message[field]?.toString() ?? null))),
      ],
    ];
  }

  async #send(parcels: Parcel[]): Promise<boolean> {
    if (parcels.length === 0) return true;
    try {
      await this.bus.publish(parcels.flatMap(({ messages }) => messages));
    } catch (error) {
      this.onError(error);
      return false;
    }
    const ids = parcels.flatMap(({ id }) => id ?? []);
    if (this.#published.length === 0 && ids.length > 0) setTimeout(() => void this.flush(), LINGER).unref();
    this.#published.push(...ids);
    return true;
  }
}
