import type { CapacityEnvironment } from '#config';
import { Problem, SECOND, toMilliseconds } from '#contracts';

/** A token bucket for each key, in this replica's memory. It holds `calls`, and fills again in `per`. */
export class RateLimiter {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();
  readonly #perMillisecond: number;

  /** @param what is counted, in the plural */
  constructor(
    private readonly rate: CapacityEnvironment['WRIT_REQUEST_RATE'],
    private readonly what: string,
  ) {
    this.#perMillisecond = rate.calls / toMilliseconds(rate.per);
  }

  /** Takes a token, or returns the refusal. A key must come from an authenticated caller, as none is forgotten. */
  take(key: string, now = performance.now()): Problem | undefined {
    const { calls, per } = this.rate;
    const last = this.#buckets.get(key) ?? { tokens: calls, at: now };
    const tokens = Math.min(calls, last.tokens + (now - last.at) * this.#perMillisecond);
    if (tokens >= 1) return void this.#buckets.set(key, { tokens: tokens - 1, at: now });

    const seconds = Math.ceil((1 - tokens) / this.#perMillisecond / SECOND);
    return new Problem(
      'limit_exceeded',
      `The tenant is over its rate of ${calls} ${this.what} per ${per}. Try again in ${seconds}s.`,
      { 'retry-after': String(seconds) },
    );
  }
}
