import { setTimeout } from 'node:timers/promises';
import { messageOf, type Progress, type Reply, type Signed } from '#contracts';
import { NoOutcome } from '../transport/errors.js';

/** An intent's exact bytes and their signature. Sending it any number of times causes one effect at most. */
export interface SignedIntent extends Signed {
  requestId: string;
  grant: string;
  /** The digest of `{tool, arguments}`. With `requestId` and `grant`, it identifies the replies to this intent. */
  submission: string;
  /** The key of its record on the bus. */
  key: string;
}

export interface Wait {
  signal: AbortSignal;
  onPending: (pending: Progress) => Promise<void>;
}

/** A way for intents to reach Writ. */
export interface Transport {
  /** Resolves with the outcome, and rejects when the signal aborts. */
  exchange(intent: SignedIntent, wait: Wait): Promise<Reply>;
}

const FIRST_DELAY = 100;
const LONGEST_DELAY = 2000;

/** About 20 seconds of trying, which outlasts a restart. */
export const DEFAULT_RETRIES = 14;

interface Retry {
  requestId: string;
  retries: number;
  signal: AbortSignal;
  isTransient: (error: unknown) => boolean;
}

/** Sends an intent again after a transient fault, which is safe because its request id stays the same. */
export async function retry<Value>(send: () => Promise<Value>, options: Retry): Promise<Value> {
  const { requestId, retries, signal, isTransient } = options;
  for (let failures = 0; ; failures++) {
    try {
      return await send();
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (failures >= retries) throw new NoOutcome(requestId, messageOf(error), { cause: error });
      await setTimeout(Math.min(FIRST_DELAY * 2 ** failures, LONGEST_DELAY), undefined, { signal });
    }
  }
}
