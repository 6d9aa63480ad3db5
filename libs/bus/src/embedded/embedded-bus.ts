import pg from 'pg';
import { groupBy, Loop } from '#async';
import { postgresSettings } from '#config';
import { MINUTE, type TopicSpec } from '#contracts';
import type { Bus, BusOptions, Handler, Interest, Message, Place, Subscription } from '../bus.js';
import { fetchRecords, Reader } from './reader.js';

const POLL_INTERVAL = 50;

// One statement: the topic's row is locked until the records commit, so offsets appear in order.
const APPEND = `
  WITH topic AS (
    UPDATE bus.topics SET next = next + cardinality($2::text[]) WHERE name = $1
    RETURNING next - cardinality($2::text[]) AS first
  ), appended AS (
    INSERT INTO bus.records (topic, "offset", key, value, signature)
    SELECT $1, first + n - 1, key, value, signature
    FROM topic, unnest($2::text[], $3::bytea[], $4::text[]) WITH ORDINALITY AS message (key, value, signature, n)
  )
  SELECT first FROM topic`;

const RETENTION_AND_COMPACTION = `
  DELETE FROM bus.records record USING bus.topics topic
  WHERE record.topic = topic.name AND CASE
    WHEN config->>'cleanup.policy' = 'compact' THEN
      record.at < now() - (config->>'min.compaction.lag.ms')::bigint * interval '1 ms'
      AND (record.topic, record."offset") NOT IN (SELECT topic, max("offset") FROM bus.records GROUP BY topic, key)
    ELSE record.at < now() - (config->>'retention.ms')::bigint * interval '1 ms'
  END`;

const noSuchTopic = (topic: string): Error => new Error(`The topic ${topic} does not exist.`);

/** The bus as tables, for a machine without Kafka. Every topic has one partition, and there are no ACLs. */
export class EmbeddedBus implements Bus {
  readonly #pool: pg.Pool;
  readonly #readers = new Set<Reader>();
  readonly #loops: Loop[];

  constructor(
    url: string,
    private readonly options: BusOptions,
  ) {
    this.#pool = new pg.Pool({ ...postgresSettings(url), max: 2 }).on('error', options.onError);
    this.#loops = [
      new Loop(POLL_INTERVAL, () => this.#poll(), options.onError).start(),
      new Loop(10 * MINUTE, () => this.#clean(), options.onError).start(),
    ];
  }

  async publish(messages: Message[]): Promise<Place[]> {
    const places: Place[] = [];
    for (const [topic, group] of groupBy(messages, (message) => message.topic)) {
      const { rows } = await this.#pool.query<{ first: string }>(APPEND, [
        topic,
        group.map(({ key }) => key ?? null),
        group.map(({ value }) => (typeof value === 'string' ? Buffer.from(value) : value)),
        group.map(({ signature }) => signature ?? null),
      ]);
      if (!rows[0]) throw noSuchTopic(topic);
      const offset = Number(rows[0].first);
      places.push({ topic, partition: 0, offset });
      this.#notify(topic, offset + group.length);
    }
    return places;
  }

  async subscribe(interest: Interest, handler: Handler): Promise<Subscription> {
    const reader = new Reader(this.#pool, interest, handler, this.options);
    await reader.start(await this.#endOf(interest.topic));
    this.#readers.add(reader);
    return {
      stop: () => {
        this.#readers.delete(reader);
        return reader.stop();
      },
    };
  }

  async read(topic: string, since: number, handler: Handler, hasEnough = () => false): Promise<void> {
    const end = await this.#endOf(topic);
    for (let next = 0; !hasEnough();) {
      const records = await fetchRecords(this.#pool, topic, next, { end, since });
      const last = records.at(-1);
      if (!last) return;
      await handler(records);
      next = last.offset + 1;
    }
  }

  async partitionCount(topic: string): Promise<number> {
    await this.#endOf(topic);
    return 1;
  }

  async ensureTopics(topics: TopicSpec[]): Promise<void> {
    await this.#pool.query(
      `INSERT INTO bus.topics (name, config)
       SELECT name, config FROM jsonb_to_recordset($1) AS topic (name text, config jsonb) ON CONFLICT DO NOTHING`,
      [JSON.stringify(topics)],
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.#loops, ...this.#readers].map((running) => running.stop()));
    if (!this.#pool.ending) await this.#pool.end();
  }

  async #ends(topics: string[]): Promise<{ name: string; next: string }[]> {
    const query = 'SELECT name, next FROM bus.topics WHERE name = ANY($1)';
    return (await this.#pool.query<{ name: string; next: string }>(query, [topics])).rows;
  }

  async #endOf(topic: string): Promise<number> {
    const [end] = await this.#ends([topic]);
    if (!end) throw noSuchTopic(topic);
    return Number(end.next);
  }

  async #poll(): Promise<void> {
    if (this.#readers.size === 0) return;
    const ends = await this.#ends([...this.#readers].map(({ interest }) => interest.topic));
    for (const { name, next } of ends) this.#notify(name, Number(next));
  }

  async #clean(): Promise<void> {
    if (this.#readers.size > 0) await this.#pool.query(RETENTION_AND_COMPACTION);
  }

  #notify(topic: string, end: number): void {
    for (const reader of this.#readers) if (reader.interest.topic === topic) reader.notice(end);
  }
}
