import { setTimeout } from 'node:timers/promises';

const FIRST_DELAY = 50;
const LONGEST_DELAY = 2000;

/** Tries until it works, with growing delays. Rejects only when the signal aborts. */
export async function retryForever<Value>(
  work: () => Promise<Value>,
  onError: (error: unknown) => void,
  signal?: AbortSignal,
): Promise<Value> {
  for (let delay = FIRST_DELAY; ; delay = Math.min(2 * delay, LONGEST_DELAY)) {
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      onError(error);
      await setTimeout(delay, undefined, { signal });
    }
  }
}
