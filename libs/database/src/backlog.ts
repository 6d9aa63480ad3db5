import { LRUCache } from 'lru-cache';
import { groupBy } from '#async';
import type { Transaction } from './transaction.js';

/** A full backlog is counted again after a pause that grows with it: a second for 100,000 rows. */
const ROWS_PER_MILLISECOND = 100;

interface Estimate {
  counted: number;
  /** The rows that this replica has added since the count. */
  added: number;
  restsUntil: number;
}

/**
 * Caps the rows that wait under each key, without counting them for each batch. A replica counts when it has added
 * a tenth of the limit, and before it refuses. So each other replica can take a key past the limit by a tenth.
 */
export class Backlog {
  readonly #estimates = new LRUCache<string, Estimate>({
    max: 10_000,
    memoMethod: () => ({ counted: 0, added: 0, restsUntil: 0 }),
  });

  /** @param count an SQL expression for how many rows wait under `key` */
  constructor(
    readonly limit: number,
    private readonly count: string,
  ) {}

  /** Call it before `isFull` and `add`, with the key of each row that may be added. */
  async expect(tx: Transaction, keys: string[]): Promise<void> {
    const due = [...groupBy(keys, (key) => key)].flatMap(([key, { length }]) => {
      const { counted, added, restsUntil } = this.#estimates.memo(key);
      const isDoubtful = added + length > Math.min(this.limit / 10, this.limit - counted);
      return isDoubtful && performance.now() >= restsUntil ? [key] : [];
    });
    if (due.length === 0) return;
    const rows = await tx.query<{ key: string; counted: number }>(
      `SELECT key, (${this.count})::int AS counted FROM unnest($1::text[]) AS key`,
      [due],
    );
    for (const { key, counted } of rows) {
      const restsUntil = performance.now() + counted / ROWS_PER_MILLISECOND;
      this.#estimates.set(key, { counted, added: 0, restsUntil });
    }
  }

  isFull(key: string): boolean {
    const { counted, added } = this.#estimates.memo(key);
    return counted + added >= this.limit;
  }

  add(key: string): void {
    this.#estimates.memo(key).added++;
  }
}
