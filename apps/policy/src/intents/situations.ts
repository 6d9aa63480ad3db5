import type { AuthorityView } from '#authority-log';
import type { Grant } from '#contracts';
import type { Transaction } from '#database';
import type { Situation } from '#domain';
import { Exposures } from '../exposure/exposures.js';
import { loadGroundings } from '../grounding/recall.js';
import { loadTrackRecords } from '../track-records/track-records.js';
import { loadUnresolved, type AskedCall } from './unknowns.js';

export interface Situations<Asker> {
  exposures: Exposures;
  /** With the task's exposure as it is at this call, so a mark by one intent of a batch counts for the next. */
  situationOf: (asker: Asker, now: number) => Situation;
}

/**
 * Reads what decisions about these intents, previews or questions need from policy's own tables.
 * @param callOf the call that one asks about, if it is well formed
 */
export async function loadSituations<Asker extends { grant: Grant }>(
  tx: Transaction,
  view: AuthorityView,
  askers: Asker[],
  callOf: (asker: Asker) => AskedCall['data'] | undefined,
): Promise<Situations<Asker>> {
  const calls = askers.flatMap((asker) => {
    const data = callOf(asker);
    return data ? [{ asker, grant: asker.grant, data }] : [];
  });
  const grants = askers.map(({ grant }) => grant);
  const tasks = grants.map(({ task }) => task);
  const [unresolved, groundingOf, trackRecordOf, exposures] = await Promise.all([
    loadUnresolved(tx, calls, view),
    loadGroundings(tx, calls, view),
    loadTrackRecords(tx, grants),
    Exposures.load(tx, tasks),
  ]);
  return {
    exposures,
    situationOf: (asker, now) => ({
      grant: asker.grant,
      authority: view.of(asker.grant.tenant),
      exposure: exposures.of(asker.grant.task),
      trackRecord: trackRecordOf(asker.grant),
      unresolved: unresolved.get(asker),
      ...groundingOf(asker),
      now,
    }),
  };
}
