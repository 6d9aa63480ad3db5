import type { AuthorityView } from '#authority-log';
import type { Grant } from '#contracts';
import type { Transaction } from '#database';
import type { Situation } from '#domain';
import { Exposures } from '../exposure/exposures.js';
import { loadTrackRecords } from '../track-records/track-records.js';

export interface Situations {
  exposures: Exposures;
  /** With the task's exposure as it is at this call, so a mark by one intent of a batch counts for the next. */
  situationOf: (grant: Grant, now: number) => Situation;
}

/** Reads what decisions about these grants need from policy's own tables. `loadUnresolved` adds what depends on the call. */
export async function loadSituations(
  tx: Transaction,
  grants: Grant[],
  view: AuthorityView,
): Promise<Situations> {
  const tasks = grants.map(({ task }) => task);
  const exposures = await Exposures.load(tx, tasks);
  const trackRecordOf = await loadTrackRecords(tx, grants);
  return {
    exposures,
    situationOf: (grant, now) => ({
      grant,
      authority: view.of(grant.tenant),
      exposure: exposures.of(grant.task),
      trackRecord: trackRecordOf(grant),
      now,
    }),
  };
}
