import { Pool, type Dispatcher } from 'undici';
import { LIMITS, Problem, SECOND, type Service } from '#contracts';

/** Errors from before any byte was sent. After any other, the service may have acted. */
const NEVER_CONNECTED = new Set<string | undefined>([
  'ECONNREFUSED',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ENOTFOUND',
  'UND_ERR_CONNECT_TIMEOUT',
]);

/** One service's replicas. */
export class Upstream {
  readonly #replicas: Pool[];
  #requests = 0;

  constructor(
    readonly service: Service,
    urls: string[],
  ) {
    const options = { connectTimeout: 3 * SECOND, headersTimeout: LIMITS.longestWait + 30 * SECOND };
    this.#replicas = urls.map((url) => new Pool(new URL(url).origin, options));
  }

  /** Takes the replicas in turn, and never sends a request twice. */
  async request(options: Dispatcher.RequestOptions): Promise<Dispatcher.ResponseData> {
    const first = this.#requests++ % this.#replicas.length;
    for (const replica of [...this.#replicas.slice(first), ...this.#replicas.slice(0, first)]) {
      try {
        return await replica.request(options);
      } catch (error) {
        if (NEVER_CONNECTED.has((error as NodeJS.ErrnoException).code)) continue;
        const problem = this.#unavailable('did not answer, and may or may not have acted on the request');
        throw Object.assign(problem, { cause: error });
      }
    }
    throw this.#unavailable('is not running. Try again shortly');
  }

  isReady(): Promise<boolean> {
    const checks = this.#replicas.map(async (replica) => {
      const signal = AbortSignal.timeout(2 * SECOND);
      const { statusCode, body } = await replica.request({ method: 'GET', path: '/readyz', signal });
      await body.dump();
      if (statusCode !== 200) throw new Error('It is not ready.');
      return true;
    });
    return Promise.any(checks).catch(() => false);
  }

  async close(): Promise<void> {
    await Promise.all(this.#replicas.map((replica) => replica.destroy()));
  }

  #unavailable(what: string): Problem {
    return new Problem('unavailable', `The ${this.service} service ${what}.`, { 'retry-after': '1' });
  }
}
