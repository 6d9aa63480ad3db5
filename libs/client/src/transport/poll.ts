import { setTimeout } from 'node:timers/promises';
import { SECOND } from '#contracts';

const INTERVAL = 100;

/**
 * Asks until the answer is neither undefined nor false. For what follows an event shortly, such as an audit
 * record or a revocation's final list of effects in flight.
 * @param what completes "Timed out waiting for …"
 */
export async function poll<Value>(
  what: string,
  ask: () => Promise<Value | undefined | false> | Value | undefined | false,
  timeout = 30 * SECOND,
): Promise<Value> {
  const deadline = performance.now() + timeout;
  for (;;) {
    const answer = await ask();
    if (answer !== undefined && answer !== false) return answer;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}.`);
    await setTimeout(INTERVAL);
  }
}
