import type { Contents } from '#connectors/senders';
import type { Database } from '#database';
import type { VerifiedDossier } from '#dossier';
import type { IntentRow } from '../intents/intent.entity.js';
import type { RecordedCall } from '../state/state.js';

/** The rest of the row is read under its lock, because recording an attempt changes it. */
export type ClaimedRow = Pick<
  IntentRow,
  'id' | 'tenant' | 'lane' | 'dossier' | 'ciphertext' | 'fencingToken'
>;

export interface Claimed {
  row: ClaimedRow;
  dossier: VerifiedDossier;
  contents: Contents;
}

/** A call that is recorded, and that its worker must now make. */
export interface Call extends Claimed, RecordedCall {}

// A claim changes only the lease: the fencing token (the column `turn`) and the due time.
// The recursion steps from lane to lane through the index, so a backlog in one is never read on behalf of another.
const CLAIM = `
  WITH RECURSIVE lanes AS (
    SELECT min(lane) AS lane FROM dispatch.intents WHERE due_at IS NOT NULL
    UNION ALL
    SELECT (SELECT min(lane) FROM dispatch.intents WHERE due_at IS NOT NULL AND lane > lanes.lane)
    FROM lanes WHERE lane IS NOT NULL
  )
  UPDATE dispatch.intents SET turn = turn + 1, due_at = now() + interval '6 seconds'
  WHERE id = ANY(ARRAY(
    SELECT due.id
    FROM lanes LEFT JOIN unnest($1::text[], $2::integer[]) AS busy (lane, calls) USING (lane),
    LATERAL (
      SELECT id FROM dispatch.intents WHERE lane = lanes.lane AND due_at <= now()
      ORDER BY due_at LIMIT greatest($3 - coalesce(calls, 0), 0) FOR UPDATE SKIP LOCKED
    ) AS due
    WHERE (SELECT count FROM dispatch.pulse) >= $5
    ORDER BY random() LIMIT $4))
  RETURNING id, tenant, lane, dossier, sealed AS ciphertext, turn AS "fencingToken"`;

/** Few enough to be revalidated and sent well within the sending window. */
const MOST = 128;

/**
 * Takes the intents that are due, as many in each lane as it has free slots. It takes none from a database whose
 * restore guard counts less than `guardCount`. `isCrowded` says that it may have left due intents behind.
 */
export async function claim(
  database: Database,
  busy: Map<string, number>,
  slots: number,
  guardCount: number,
): Promise<{ rows: ClaimedRow[]; isCrowded: boolean }> {
  const calls = [...busy.values()];
  const rows = await database.query<ClaimedRow>(CLAIM, [[...busy.keys()], calls, slots, MOST, guardCount]);
  const fullest = calls.reduce((most, each) => Math.max(most, each), 0);
  return { rows, isCrowded: rows.length === MOST || rows.length + fullest >= slots };
}

/** Lets nobody claim the intent again for so many milliseconds, unless another worker already has. */
export async function postpone(
  database: Database,
  { id, fencingToken }: ClaimedRow,
  delay: number,
): Promise<void> {
  await database.query(
    `UPDATE dispatch.intents SET due_at = now() + $3::float8 * interval '1 ms'
     WHERE id = $1 AND turn = $2 AND due_at IS NOT NULL`,
    [id, fencingToken, delay],
  );
}
