import { Gauge } from 'prom-client';
import type { BusRecord } from '#bus';
import { MINUTE, SECOND } from '#contracts';

/** A batch that failed comes back within this long, unless its partition has gone to another replica. */
const RETRY_TIME = MINUTE;

const currentBatches = new Map<string, { oldest: number; until: number }>();

new Gauge({
  name: 'writ_lag_seconds',
  help: 'The age of the oldest record that this replica is working on, and 0 while it waits for one.',
  labelNames: ['topic'],
  collect() {
    const now = Date.now();
    for (const [topic, { oldest, until }] of currentBatches)
      this.set({ topic }, now < until ? Math.max(now - oldest, 0) / SECOND : 0);
  },
});

/** Lag is an age, because that keeps growing while a batch is stuck. A count of records from the last fetch would not. */
export async function measuringLag(
  topic: string,
  records: BusRecord[],
  handle: () => Promise<unknown>,
): Promise<void> {
  const batch = {
    oldest: records.reduce((least, { at }) => Math.min(least, at), Date.now()),
    until: Infinity,
  };
  currentBatches.set(topic, batch);
  try {
    await handle();
    batch.until = 0;
  } catch (error) {
    batch.until = Date.now() + RETRY_TIME;
    throw error;
  }
}
