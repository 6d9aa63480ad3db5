import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Pool } from 'pg';
import { Loop } from '#async';
import { SECOND } from '#contracts';
import type { BusOptions, BusRecord, Handler, Interest } from '../bus.js';

const LEASE = `interval '6 seconds'`;
const RENEWAL_INTERVAL = 1.5 * SECOND;

const FETCH = `
  SELECT "offset", key, value, signature, at FROM bus.records
  WHERE topic = $1 AND "offset" >= $2 AND "offset" < $3 AND at >= $4 ORDER BY 1 LIMIT 200`;

/** One batch, from the offset `first`. */
export async function fetchRecords(
  pool: Pool,
  topic: string,
  first: number,
  { end = Number.MAX_SAFE_INTEGER, since = 0 } = {},
): Promise<BusRecord[]> {
  const { rows } = await pool.query<{
    offset: string;
    key: string | null;
    value: Buffer | null;
    signature: string | null;
    at: Date;
  }>(FETCH, [topic, first, end, new Date(since)]);
  return rows.map(({ offset, key, value, signature, at }) => ({
    topic,
    partition: 0,
    offset: Number(offset),
    key: key ?? undefined,
    value,
    signature: signature ?? undefined,
    at: at.getTime(),
  }));
}

/** One subscription to the embedded bus. One member of a group reads at a time: a batch, under a lease. */
export class Reader {
  readonly #member = randomUUID();
  readonly #loop: Loop;
  #next = 0;
  #end = 0;

  constructor(
    private readonly pool: Pool,
    readonly interest: Interest,
    private readonly handler: Handler,
    private readonly options: BusOptions,
  ) {
    this.#loop = new Loop(SECOND / 4, () => this.#read(), options.onError);
  }

  async start(end: number): Promise<void> {
    const { topic, group, from } = this.interest;
    this.#next = from === 'now' ? end : 0;
    this.#end = end;
    if (group !== undefined) {
      await this.pool.query(
        'INSERT INTO bus.groups (name, topic, next) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING',
        [group, topic, this.#next],
      );
      this.#next = 0;
    }
    this.#loop.start();
  }

  /** Tells the reader where its topic now ends. */
  notice(end: number): void {
    if (end <= this.#end) return;
    this.#end = end;
    this.#loop.wake();
  }

  stop(): Promise<void> {
    return this.#loop.stop();
  }

  async #read(): Promise<boolean> {
    const { topic, group, gather } = this.interest;
    const end = this.#end;
    if (this.#next >= end || (group !== undefined && !(await this.#lease(group)))) return false;
    const renewal = group === undefined ? undefined : setInterval(() => this.#renew(group), RENEWAL_INTERVAL);
    try {
      const records = await fetchRecords(this.pool, topic, this.#next);
      if (records.length > 0) await this.handler(records);
      this.#next = Math.max(this.#next, (records.at(-1)?.offset ?? end - 1) + 1);
      if (gather && this.#next >= end) await setTimeout(gather);
      return this.#next < this.#end;
    } finally {
      clearInterval(renewal);
      if (group !== undefined) await this.#release(group);
    }
  }

  async #lease(group: string): Promise<boolean> {
    const { rows } = await this.pool.query<{ next: string }>(
      `UPDATE bus.groups SET member = $3, held_until = now() + ${LEASE}
       WHERE name = $1 AND topic = $2 AND (held_until < now() OR member = $3) RETURNING next`,
      [group, this.interest.topic, this.#member],
    );
    if (rows[0]) this.#next = Number(rows[0].next);
    return rows.length > 0;
  }

  #renew(group: string): void {
    this.pool
      .query(
        `UPDATE bus.groups SET held_until = now() + ${LEASE}
         WHERE name = $1 AND topic = $2 AND member = $3 AND isfinite(held_until)`,
        [group, this.interest.topic, this.#member],
      )
      .catch(this.options.onError);
  }

  async #release(group: string): Promise<void> {
    await this.pool.query(
      `UPDATE bus.groups SET next = $4, held_until = '-infinity' WHERE name = $1 AND topic = $2 AND member = $3`,
      [group, this.interest.topic, this.#member, this.#next],
    );
  }
}
