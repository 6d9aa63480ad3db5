import { Gauge } from 'prom-client';
import type { BusRecord } from '#bus';
import { MINUTE, SECOND } from '#contracts';

/** A batch that failed comes back within this long, unless its partition has gone to another replica. */
const RETRY_TIME = MINUTE;

/** By topic: the oldest record of each batch that is under way or has failed, and until when it counts. */
const current = new Map<string, Map<BusRecord, number>>();

new Gauge({
  name: 'writ_lag_seconds',
  help: 'The age of the oldest record that this replica is working on, and 0 while it waits for one.',
  labelNames: ['topic'],
  collect() {
    const now = Date.now();
    for (const [topic, batches] of current) {
      for (const [record, until] of batches) if (now >= until) batches.delete(record);
      this.set({ topic }, Math.max(0, ...Array.from(batches.keys(), ({ at }) => now - at)) / SECOND);
    }
  },
});

/** Lag is an age, because that keeps growing while a batch is stuck. A count of records from the last fetch would not. */
export async function measuringLag(
  topic: string,
  records: BusRecord[],
  handle: () => Promise<unknown>,
): Promise<void> {
  const oldest = records.reduce((least, record) => (record.at < least.at ? record : least));
  const batches = current.get(topic) ?? new Map<BusRecord, number>();
  current.set(topic, batches);
  // A batch that comes back replaces its earlier try.
  for (const earlier of batches.keys())
    if (records.some(({ partition, offset }) => partition === earlier.partition && offset === earlier.offset))
      batches.delete(earlier);
  batches.set(oldest, Infinity);
  try {
    await handle();
    batches.delete(oldest);
  } catch (error) {
    batches.set(oldest, Date.now() + RETRY_TIME);
    throw error;
  }
}
