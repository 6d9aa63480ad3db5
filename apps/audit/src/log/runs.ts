import { z } from 'zod';
import { orInvalid, parseOwnJson } from '#contracts';
import type { Transaction } from '#database';
import { Packed } from '../documents/packs.js';
import { slicesOf } from '../slices.js';
import type { LeafRow, RunRow } from './log.entities.js';

/** A signed leaf, with the lasting documents that were filed as it was appended. */
const Entry = z.object({
  id: z.string(),
  documents: z.array(Packed).optional(),
  payload: z.string(),
  signature: z.string(),
});
export type Entry = z.infer<typeof Entry>;

const Entries = z.array(Entry);

/** Reading one entry reads its whole run. */
const RUN_BYTES = 256 * 1024;
const RUN_LEAVES = 32;

const LEAVES = 'SELECT * FROM ledger.leaves WHERE log = $1 AND index >= $2 AND index < $3';
const RUNS = `
  SELECT first, entries FROM ledger.runs WHERE log = $1 AND first < $3
    AND first >= coalesce((SELECT max(first) FROM ledger.runs WHERE log = $1 AND first <= $2), 0)`;

/** SQL for the index after the last leaf of the run that `index` would be in. `$1` is the log. */
export const endOfRunAt = (index: string): string =>
  `(SELECT first + size FROM ledger.runs WHERE log = $1 AND first <= ${index} ORDER BY first DESC LIMIT 1)`;

export function runsOf(log: string, first: number, entries: Entry[]): RunRow[] {
  const texts = entries.map((entry) => JSON.stringify(entry));
  let next = first;
  return slicesOf(texts, ({ length }) => Math.max(length, RUN_BYTES / RUN_LEAVES), RUN_BYTES).map((run) => {
    next += run.length;
    return { log, first: next - run.length, size: run.length, entries: `[${run.join()}]` };
  });
}

/** A run that was damaged has none, and the verifier names the leaves that are then missing. */
export const entriesOf = ({ entries }: Pick<RunRow, 'entries'>): Entry[] =>
  Entries.safeParse(orInvalid(() => parseOwnJson(entries))).data ?? [];

/** The stored leaves from `start` to before `end`, in order. */
export async function leavesIn(
  reader: Pick<Transaction, 'query'>,
  log: string,
  [start, end]: [number, number],
): Promise<LeafRow[]> {
  const [single, runs] = await Promise.all([
    reader.query<LeafRow>(LEAVES, [log, start, end]),
    reader.query<Pick<RunRow, 'first' | 'entries'>>(RUNS, [log, start, end]),
  ]);
  return runs
    .flatMap((run) =>
      entriesOf(run).map(({ payload, signature }, at) => ({
        log,
        index: run.first + at,
        payload,
        signature,
      })),
    )
    .filter(({ index }) => index >= start && index < end)
    .concat(single)
    .sort((a, b) => a.index - b.index);
}
