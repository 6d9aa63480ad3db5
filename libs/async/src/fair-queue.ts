export interface Bounds {
  /** Of one batch. An item that is larger goes alone. */
  items: number;
  bytes: number;
}

interface Entry<Item> {
  item: Item;
  bytes: number;
}

interface Line<Item> {
  entries: Entry<Item>[];
  isBusy: boolean;
  /** How many of its turns in a row have failed. */
  failures: number;
  restsUntil: number;
}

/** A batch, which its parties hold until it is finished or put back. */
export interface Turn<Item> {
  items: Item[];
  parts: Map<string, Entry<Item>[]>;
}

/** How many of the first entries fit, and their size. */
function fitting<Item>(entries: Entry<Item>[], room: Bounds): Bounds {
  const taken = { items: 0, bytes: 0 };
  for (const { bytes } of entries) {
    if (taken.items === room.items || taken.bytes + bytes > room.bytes) break;
    taken.items++;
    taken.bytes += bytes;
  }
  return taken;
}

/**
 * A line for each party, such as a tenant. The parties take turns, and a turn is bounded by count and by bytes, so a
 * long backlog or large items in one line delay the others by one batch at most. A party has one turn at a time, so its
 * items keep their order. Short lines share a batch, which costs less.
 */
export class FairQueue<Item> {
  /** In the order of their turns. */
  readonly #lines = new Map<string, Line<Item>>();

  constructor(private readonly bounds: Bounds) {}

  push(party: string, item: Item, bytes: number): void {
    const line = this.#lines.get(party) ?? { entries: [], isBusy: false, failures: 0, restsUntil: 0 };
    line.entries.push({ item, bytes });
    this.#lines.set(party, line);
  }

  /** Undefined if every party that waits is busy or resting. */
  take(now = 0): Turn<Item> | undefined {
    const parts = new Map<string, Entry<Item>[]>();
    const room = { ...this.bounds };
    for (const [party, line] of this.#lines) {
      if (line.isBusy || line.restsUntil > now) continue;
      const { items, bytes } = fitting(line.entries, room);
      // A party that has failed goes alone, so that it cannot fail another's batch again.
      const needsOwnTurn = items < line.entries.length || line.failures > 0;
      if (needsOwnTurn && parts.size > 0) continue;
      parts.set(party, line.entries.splice(0, Math.max(items, 1)));
      line.isBusy = true;
      room.items -= items;
      room.bytes -= bytes;
      if (needsOwnTurn || room.items === 0) break;
    }
    const items = [...parts.values()].flatMap((entries) => entries.map(({ item }) => item));
    return parts.size > 0 ? { items, parts } : undefined;
  }

  finish({ parts }: Turn<Item>): void {
    for (const party of parts.keys()) this.#requeue(party, (line) => (line.failures = 0));
  }

  /** @param restsUntil gets how many times in a row the party has failed */
  putBack({ parts }: Turn<Item>, restsUntil: (failures: number) => number): void {
    for (const [party, entries] of parts)
      this.#requeue(party, (line) => {
        line.entries = [...entries, ...line.entries];
        line.restsUntil = restsUntil(++line.failures);
      });
  }

  /** Drops items that wait. */
  keep(isWanted: (item: Item) => boolean): void {
    for (const [party, line] of this.#lines) {
      line.entries = line.entries.filter(({ item }) => isWanted(item));
      if (line.entries.length === 0 && !line.isBusy) this.#lines.delete(party);
    }
  }

  #requeue(party: string, change: (line: Line<Item>) => void): void {
    const line = this.#lines.get(party);
    if (!line) return;
    change(line);
    line.isBusy = false;
    this.#lines.delete(party);
    if (line.entries.length > 0) this.#lines.set(party, line);
  }
}
