import { groupBy, TURN } from '#async';
import { MIB } from '#contracts';
import type { VerifiedDossier } from '#dossier';
import type { Claimed, ClaimedRow } from '../attempts/call.js';

/** For the dossiers of new intents that wait for a slot. Claims may take as much again. */
const MEMORY = 16 * MIB;

interface Line {
  /** Those that were claimed from the database, or have had a slot already. */
  ahead: Claimed[];
  behind: Claimed[];
}

/**
 * This replica's slots in each lane, and the claimed intents that wait for one. Those are all parked in the database
 * too, so any may be dropped: it comes back when its lease ends. Times are on the monotonic clock.
 */
export class Lanes {
  /** When the database has an intent to claim, by lane, as far as this replica knows. */
  dueAt = new Map<string, number>();
  readonly #busy = new Map<string, number>();
  /** In the order of their turns. None is empty. */
  readonly #lines = new Map<string, Line>();
  #bytes = 0;

  constructor(private readonly slots: number) {}

  /** How many more bytes of new intents may wait in memory. */
  get memory(): number {
    return MEMORY - this.#bytes;
  }

  /** The lanes in which intents wait in memory. */
  get crowded(): string[] {
    return [...this.#lines.keys()];
  }

  hasBacklog(lane: string, now: number): boolean {
    return this.#lines.has(lane) || (this.dueAt.get(lane) ?? Infinity) <= now;
  }

  /** Gives a new intent a slot, if one is free and no other waits for it. */
  enter(lane: string, now: number): boolean {
    if (this.#free(lane) <= 0 || this.hasBacklog(lane, now)) return false;
    this.occupy(lane, 1);
    return true;
  }

  /** @param slots negative to give them back */
  occupy(lane: string, slots: number): void {
    const busy = (this.#busy.get(lane) ?? 0) + slots;
    if (busy > 0) this.#busy.set(lane, busy);
    else this.#busy.delete(lane);
  }

  /** How many intents each lane may claim from the database now. */
  room(now: number): Map<string, number> {
    const room = new Map<string, number>();
    for (const [lane, dueAt] of this.#bytes < 2 * MEMORY ? this.dueAt : []) {
      const slots = this.#free(lane) - (this.#lines.get(lane)?.ahead.length ?? 0);
      if (dueAt <= now && slots > 0) room.set(lane, slots);
    }
    return room;
  }

  /** Their lanes go to the back of the order of turns. */
  wait(claimed: Claimed[], place: keyof Line): void {
    for (const [lane, group] of groupBy(claimed, ({ row }) => row.lane)) {
      const line = this.#lines.get(lane) ?? { ahead: [], behind: [] };
      line[place].push(...group);
      for (const { row } of group) this.#bytes += row.size;
      this.#requeue(lane, line);
    }
  }

  /** Drops an intent that has been claimed anew. Returns its dossier if no other worker can have added to it. */
  reclaim({ id, lane, fencingToken }: ClaimedRow): VerifiedDossier | undefined {
    const line = this.#lines.get(lane);
    if (!line) return undefined;
    const [old] = [line.ahead, line.behind].flatMap((part) => {
      const index = part.findIndex(({ row }) => row.id === id);
      return index < 0 ? [] : part.splice(index, 1);
    });
    this.#bytes -= old?.row.size ?? 0;
    this.#requeue(lane, line);
    return old?.row.fencingToken === fencingToken - 1 ? old.dossier : undefined;
  }

  /** Gives slots to one batch, bounded by count and by bytes. The lanes that it serves go to the back. */
  take(): Claimed[] {
    const taken: Claimed[] = [];
    let bytes = 0;
    const isFull = (): boolean => taken.length === TURN.items || bytes >= TURN.bytes;
    for (const [lane, line] of [...this.#lines]) {
      if (isFull()) break;
      for (
        let next;
        this.#free(lane) > 0 && !isFull() && (next = line.ahead.shift() ?? line.behind.shift());
      ) {
        this.occupy(lane, 1);
        taken.push(next);
        bytes += next.row.size;
      }
      this.#requeue(lane, line);
    }
    this.#bytes -= bytes;
    return taken;
  }

  #free(lane: string): number {
    return this.slots - (this.#busy.get(lane) ?? 0);
  }

  #requeue(lane: string, line: Line): void {
    this.#lines.delete(lane);
    if (line.ahead.length + line.behind.length > 0) this.#lines.set(lane, line);
  }
}
