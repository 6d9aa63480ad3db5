import { TURN } from '#async';
import type { Dossier } from '#contracts';
import type { Database } from '#database';
import type { ClaimedRow } from '../attempts/call.js';
import { wholeDossier, type StoredDossier } from '../intents/intent.entity.js';

// The recursion steps from lane to lane through the index, so a backlog in one is never read on behalf of another.
const SURVEY = `
  WITH RECURSIVE lanes AS (
    (SELECT lane, due_at FROM dispatch.intents WHERE due_at IS NOT NULL ORDER BY lane, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM lanes, LATERAL (
      SELECT lane, due_at FROM dispatch.intents WHERE due_at IS NOT NULL AND lane > lanes.lane
      ORDER BY lane, due_at LIMIT 1) AS next
  )
  SELECT lane, extract(epoch FROM due_at - now())::float8 * 1000 AS wait FROM lanes`;

// A claim changes only the lease: the fencing token (the column `turn`) and the due time.
// An intent's place in it is the bytes that its own tenant has ahead of it.
const CLAIM = `
  WITH due AS (
    SELECT id, size, due_at, sum(size) OVER (PARTITION BY tenant ORDER BY due_at, id) - size AS place
    FROM unnest($1::text[], $2::integer[]) AS wanted (lane, room), LATERAL (
      SELECT id, tenant, size, due_at FROM dispatch.intents WHERE lane = wanted.lane AND due_at <= now()
      ORDER BY due_at LIMIT room FOR UPDATE SKIP LOCKED) AS first
    WHERE (SELECT count FROM dispatch.pulse) >= $3
  )
  UPDATE dispatch.intents SET turn = turn + 1, due_at = now() + interval '6 seconds'
  WHERE id = ANY(ARRAY(
    SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY place, due_at, id) - size AS ahead FROM due) AS ordered
    WHERE ahead < ${TURN.bytes} ORDER BY ahead LIMIT ${TURN.items}))
  RETURNING id, tenant, lane, size, turn AS "fencingToken"`;

/** For each lane with open intents, in how many milliseconds the first is due. */
export const survey = (database: Database): Promise<{ lane: string; wait: number }[]> =>
  database.query(SURVEY);

/**
 * Takes one batch of the intents that are due. It takes none from a database whose restore guard counts less than
 * `guardCount`.
 * @param room how many each lane may have
 */
export const claim = (
  database: Database,
  room: Map<string, number>,
  guardCount: number,
): Promise<ClaimedRow[]> => database.query(CLAIM, [[...room.keys()], [...room.values()], guardCount]);

export async function readDossiers(database: Database, ids: string[]): Promise<Map<string, Dossier>> {
  if (ids.length === 0) return new Map();
  const rows = await database.query<StoredDossier & { id: string }>(
    'SELECT id, dossier, additions FROM dispatch.intents WHERE id = ANY($1) AND dossier IS NOT NULL',
    [ids],
  );
  return new Map(rows.map((row) => [row.id, wholeDossier(row)]));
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
