import type { Progress, Reply, Signed } from '#contracts';

/** An intent's exact bytes and their signature. Sending it any number of times causes one effect at most. */
export interface SignedIntent extends Signed {
  requestId: string;
  grant: string;
  /** The digest of `{tool, arguments}`. With the two above, it tells which replies answer this intent. */
  submission: string;
  /** The key of its record on the bus. */
  key: string;
}

export interface Wait {
  signal: AbortSignal;
  onPending: (pending: Progress) => Promise<void>;
}

/** A way for intents to reach Writ. */
export interface Channel {
  /** Resolves with the outcome, and rejects when the signal aborts. */
  exchange(intent: SignedIntent, wait: Wait): Promise<Reply>;
}
