import { setTimeout } from 'node:timers/promises';
import { messageOf } from '#contracts';
import { NoOutcome } from './errors.js';

const FIRST_DELAY = 100;
const LONGEST_DELAY = 2000;

/** About 20 seconds of trying, which outlasts a restart. */
export const DEFAULT_RETRIES = 14;

interface Retry {
  requestId: string;
  retries: number;
  signal: AbortSignal;
  isPassing: (error: unknown) => boolean;
}

/** Hands an intent over again after a passing fault, which is safe because its request id stays the same. */
export async function retry<Value>(handOver: () => Promise<Value>, options: Retry): Promise<Value> {
  const { requestId, retries, signal, isPassing } = options;
  for (let failures = 0; ; failures++) {
    try {
      return await handOver();
    } catch (error) {
      if (!isPassing(error)) throw error;
      if (failures >= retries) throw new NoOutcome(requestId, messageOf(error), { cause: error });
      await setTimeout(Math.min(FIRST_DELAY * 2 ** failures, LONGEST_DELAY), undefined, { signal });
    }
  }
}
