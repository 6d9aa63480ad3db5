import type { BusRecord } from '#bus';
import { SECOND } from '#contracts';

/** Most calls have ended by then. */
const LEAST = 3 * SECOND;
/** How far behind `ended` a call may fall before it shows. */
const MOST = 10 * SECOND;
/** Calls end roughly in the order of their decisions. */
const DISORDER = SECOND;
/** A tenant none of whose calls has ended for so long has no line that is moving. */
const STILL = 2 * SECOND;

/** How far a tenant's records on `ended` have been filed. */
interface Progress {
  filedAt: number;
  /** The latest of their times on the bus, and of their decisions. */
  endedAt: number;
  decidedAt: number;
}

/** Says how long a call that is under way is left to end, so that it is filed once and not twice. */
export class HeadStart {
  readonly #tenants = new Map<string, Progress>();

  noteEnded(tenant: string, endedAt: number, decidedAt: number, now: number): void {
    const known = this.#tenants.get(tenant);
    this.#tenants.set(tenant, {
      filedAt: now,
      endedAt: Math.max(endedAt, known?.endedAt ?? 0),
      decidedAt: Math.max(decidedAt, known?.decidedAt ?? 0),
    });
  }

  /** It lasts longer while the calls that are ending are older than this one, which is then only waiting its turn. */
  isOver({ key = '', at }: Pick<BusRecord, 'key' | 'at'>, now: number): boolean {
    if (now - at < LEAST) return false;
    const line = this.#tenants.get(key.slice(0, key.lastIndexOf('/')));
    if (!line || now - line.filedAt > STILL) return true;
    return line.decidedAt > at + DISORDER || line.endedAt > at + MOST;
  }
}
