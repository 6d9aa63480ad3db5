import { LRUCache } from 'lru-cache';
import { pino, type DestinationStream, type Logger } from 'pino';
import { messageOf, SECOND } from '#contracts';
import { isDatabaseOutage } from '#database';

/** A fault that lasts is logged once in this time. */
const QUIET = 30 * SECOND;

/** One outage fails every loop and request, each in its own words. */
function outageOf(error: unknown): string | undefined {
  if (error instanceof Error && error.name.startsWith('KafkaJS')) return 'bus';
  return isDatabaseOutage(error) ? 'database' : undefined;
}

/** Keeps only what says where an error arose. TypeORM's errors, for one, carry their query's parameters. */
function describe(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return String(error);
  const { name, message, stack, cause } = error;
  return {
    name,
    message,
    stack,
    cause: cause === undefined || depth > 2 ? undefined : describe(cause, depth + 1),
  };
}

export class Log {
  readonly #pino: Logger;
  readonly #lasting = new LRUCache<string, { loggedAt: number; unlogged: number }>({ max: 100 });

  constructor(
    service: string,
    level: string,
    destination?: DestinationStream,
    private readonly now = () => performance.now(),
  ) {
    this.#pino = pino({ name: service, level, serializers: { error: describe } }, destination);
  }

  debug(message: string, fields: object = {}): void {
    this.#pino.debug(fields, message);
  }

  info(message: string, fields: object = {}): void {
    this.#pino.info(fields, message);
  }

  warn(message: string, fields: object = {}): void {
    this.#pino.warn(fields, message);
  }

  error(message: string, error: unknown, fields: object = {}): void {
    const outage = outageOf(error);
    const repeats = outage === undefined ? {} : this.#due(outage);
    if (repeats) this.#pino.error({ ...fields, ...repeats, error }, message);
  }

  /** For faults that something is already retrying. */
  readonly retrying = (error: unknown): void => {
    const repeats = this.#due(outageOf(error) ?? messageOf(error));
    if (repeats) this.#pino.warn({ ...repeats, error }, 'failed, and will be tried again');
  };

  /** If this fault is due a line, how many times it went without one. */
  #due(fault: string): { unlogged?: number } | undefined {
    const last = this.#lasting.get(fault);
    if (last && this.now() < last.loggedAt + QUIET) {
      last.unlogged++;
      return undefined;
    }
    this.#lasting.set(fault, { loggedAt: this.now(), unlogged: 0 });
    return last?.unlogged ? { unlogged: last.unlogged } : {};
  }
}
