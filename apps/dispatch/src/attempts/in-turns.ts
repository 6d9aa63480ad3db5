import { groupBy } from '#async';

/** A batch's checks stop after this many milliseconds, which is a small part of the sending window. */
const SLICE = 100;

/**
 * Works through a batch for one slice of time. The next item is always of the tenant that has used the least of it, so
 * slow rules or large calls delay only their own tenant's other calls. What is left begins with the least served.
 * An item whose work fails is neither done nor left, and stops no other.
 */
export async function inTurns<Item extends { row: { tenant: string } }, Done>(
  items: Item[],
  work: (item: Item) => Promise<Done>,
  clock = () => performance.now(),
): Promise<{ done: Done[]; left: Item[]; errors: unknown[] }> {
  const lines = Array.from(groupBy(items, ({ row }) => row.tenant).values(), (left) => ({ left, used: 0 }));
  const done: Done[] = [];
  const errors: unknown[] = [];
  for (let used = 0; used < SLICE;) {
    const line = lines.shift();
    const item = line?.left.shift();
    if (!line || !item) break;
    const start = clock();
    try {
      done.push(await work(item));
    } catch (error) {
      errors.push(error);
    }
    const took = clock() - start;
    used += took;
    line.used += took;
    if (line.left.length > 0)
      lines.splice(lines.findLastIndex((other) => other.used <= line.used) + 1, 0, line);
  }
  return { done, left: lines.flatMap(({ left }) => left), errors };
}
