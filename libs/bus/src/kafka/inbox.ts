import { FairQueue, pauseAfter, TURN, TURNS_AT_ONCE, type Turn } from '#async';
import type { BusRecord, Handler } from '../bus.js';

/** How far a subscriber reads past the records that wait, to find other parties' records behind them. */
const READ_AHEAD = 256 * 2 ** 20;
/** What a record takes in memory beside its value. */
const OVERHEAD = 600;

interface Progress {
  /** The offset after the last record that was fetched. */
  next: number;
  /** The records that are not handled yet, by rising offset. */
  open: Set<BusRecord>;
  committed?: number;
}

const sizeOf = ({ value }: BusRecord): number => (value?.length ?? 0) + OVERHEAD;

/** The records between their fetch and their handler's success, and so the offsets that may be committed. */
export class Inbox {
  readonly #queue: FairQueue<BusRecord>;
  readonly #partitions = new Map<number, Progress>();
  readonly #running = new Set<Promise<void>>();
  /** By partition, whoever waits to fetch more. */
  readonly #waiting = new Map<number, () => void>();
  #bytes = 0;
  #isDue = false;
  #isClosed = false;

  /** @param isShared among parties. Otherwise there is one batch at a time, and nothing is read ahead */
  constructor(
    private readonly handler: Handler,
    private readonly onError: (error: unknown) => void,
    private readonly isShared: boolean,
    private readonly readAhead = READ_AHEAD,
  ) {
    this.#queue = new FairQueue(isShared ? TURN : { items: Infinity, bytes: Infinity });
  }

  /** Records that it has had before are dropped: after a rebalance, a group's fetch begins at its last commit. */
  add(partition: number, records: BusRecord[], parties: string[] | undefined, next: number): void {
    const progress = this.#partitions.get(partition) ?? { next: 0, open: new Set() };
    this.#partitions.set(partition, progress);
    for (const [index, record] of records.entries()) {
      if (record.offset < progress.next) continue;
      progress.open.add(record);
      this.#bytes += sizeOf(record);
      this.#queue.push(parties?.[index] ?? String(partition), record, sizeOf(record));
    }
    progress.next = Math.max(progress.next, next);
    if (this.#isDue) return;
    this.#isDue = true;
    // The partitions that one fetch brought go into one batch.
    setImmediate(() => {
      this.#isDue = false;
      this.#start();
    });
  }

  hasRoom(partition: number): boolean {
    if (this.#isClosed) return true;
    return this.isShared ? this.#bytes < this.readAhead : !this.#partitions.get(partition)?.open.size;
  }

  whenRoom(partition: number, resume: () => void): void {
    this.#waiting.get(partition)?.();
    this.#waiting.set(partition, resume);
  }

  /** In each partition, the offset of the first record that is not handled, unless that has been committed. */
  uncommitted(): [partition: number, offset: number][] {
    return [...this.#partitions].flatMap(([partition, { next, open, committed }]) => {
      const [{ offset } = { offset: next }] = open;
      return offset === committed ? [] : [[partition, offset]];
    });
  }

  committed(offsets: [partition: number, offset: number][]): void {
    for (const [partition, offset] of offsets) {
      const progress = this.#partitions.get(partition);
      if (progress?.next === offset) this.#partitions.delete(partition);
      else if (progress) progress.committed = offset;
    }
  }

  /** Forgets the partitions that have gone to another member. */
  keepOnly(partitions: number[]): void {
    for (const [partition, { open }] of this.#partitions) {
      if (partitions.includes(partition)) continue;
      for (const record of open) this.#bytes -= sizeOf(record);
      this.#partitions.delete(partition);
    }
    this.#dropStrays();
  }

  /** Resolves once the batches under way have finished. What still waits is left to whoever resumes. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#running);
    this.#start();
  }

  #dropStrays(): void {
    this.#queue.keep((record) => this.#partitions.get(record.partition)?.open.has(record) ?? false);
  }

  #start(): void {
    for (const [partition, resume] of this.#waiting) {
      if (!this.hasRoom(partition)) continue;
      this.#waiting.delete(partition);
      resume();
    }
    while (!this.#isClosed && this.#running.size < (this.isShared ? TURNS_AT_ONCE : 1)) {
      const turn = this.#queue.take(performance.now());
      if (!turn) return;
      const running = this.#handle(turn).finally(() => {
        this.#running.delete(running);
        this.#start();
      });
      this.#running.add(running);
    }
  }

  async #handle(turn: Turn<BusRecord>): Promise<void> {
    try {
      await this.handler(turn.items);
    } catch (error) {
      this.onError(error);
      this.#queue.putBack(turn, (failures) => {
        // Timers count whole milliseconds, and may fire one early.
        setTimeout(() => this.#start(), pauseAfter(failures) + 2).unref();
        return performance.now() + pauseAfter(failures);
      });
      this.#dropStrays();
      return;
    }
    for (const record of turn.items)
      if (this.#partitions.get(record.partition)?.open.delete(record)) this.#bytes -= sizeOf(record);
    this.#queue.finish(turn);
  }
}
