import { setTimeout } from 'node:timers/promises';

const FIRST_DELAY = 50;
const LONGEST_DELAY = 2000;

/** How long to wait after so many failures in a row. */
export const pauseAfter = (failures: number): number =>
  Math.min(FIRST_DELAY * 2 ** (failures - 1), LONGEST_DELAY);

/** Tries until it works, with growing delays. Rejects only when the signal aborts. */
export async function retryForever<Value>(
  work: () => Promise<Value>,
  onError: (error: unknown) => void,
  signal?: AbortSignal,
): Promise<Value> {
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      onError(error);
      await setTimeout(pauseAfter(failures), undefined, { signal });
    }
  }
}
