import { DAY, LIMITS, NO_RECORD, type Grant, type TrackRecord } from '#contracts';
import type { Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';

// Endings are counted by day. An outcome only inserts a row, so replicas never wait for each other on a busy agent's
// counter.

/** An agent has a record for each principal, so that one user cannot spoil it for the others. */
const keyOf = ({ tenant, actor, principal }: Pick<Grant, 'tenant' | 'actor' | 'principal'>): string =>
  `${tenant} ${actor}\n${principal}`;

export async function loadTrackRecords(
  tx: Transaction,
  grants: Grant[],
): Promise<(grant: Grant) => TrackRecord> {
  const rows = await tx.query<{ agent: string; counts: Partial<TrackRecord> }>(
    `SELECT agent, json_object_agg(ending, total) AS counts FROM (
       SELECT agent, ending, sum(count) AS total FROM policy.endings
       WHERE agent = ANY($1) AND day > current_date - $2::integer GROUP BY 1, 2) AS totals GROUP BY 1`,
    [[...new Set(grants.map(keyOf))], LIMITS.trackRecord / DAY],
  );
  const records = new Map(rows.map(({ agent, counts }) => [agent, { ...NO_RECORD, ...counts }]));
  return (grant) => records.get(keyOf(grant)) ?? NO_RECORD;
}

/**
 * All that counts of a call for a sandbox, which says nothing of how real calls go, and of one that only observing
 * kept from being denied, which must earn its agent no trust.
 */
const AGAINST_THE_AGENT = ['denied', 'rejected'];

/** Each of these dossiers has just ended, or has been reconciled. */
export function countEndings(tx: Transaction, dossiers: VerifiedDossier[]): void {
  const endings = dossiers.flatMap((dossier) => {
    const earlier = dossier.all('outcome').at(-2);
    const outcome = dossier.outcome;
    const agent = keyOf(dossier.decision);
    const { effect, observed } = dossier.decision;
    const earnsTrust = !effect?.sandbox && observed?.verdict !== 'deny';
    return [
      ...(outcome ? [{ agent, ending: outcome.status, count: 1 }] : []),
      ...(outcome?.reason.code === 'approval_rejected' ? [{ agent, ending: 'rejected', count: 1 }] : []),
      ...(earlier ? [{ agent, ending: earlier.status, count: -1 }] : []),
    ].filter(({ ending }) => earnsTrust || AGAINST_THE_AGENT.includes(ending));
  });
  if (endings.length === 0) return;
  tx.send(
    `INSERT INTO policy.endings SELECT agent, current_date, ending, sum(count), false
     FROM json_to_recordset($1) AS given (agent text, ending text, count integer) GROUP BY agent, ending`,
    [JSON.stringify(endings)],
  );
}

/** Folds the new rows of each agent into one for each day and ending, and drops the days that no longer count. */
export async function foldEndings(tx: Transaction): Promise<void> {
  await tx.query(
    `WITH taken AS (
       DELETE FROM policy.endings WHERE agent IN (SELECT agent FROM policy.endings WHERE NOT folded) RETURNING *)
     INSERT INTO policy.endings SELECT agent, day, ending, sum(count), true FROM taken
     WHERE day > current_date - $1::integer GROUP BY agent, day, ending`,
    [LIMITS.trackRecord / DAY],
  );
}
