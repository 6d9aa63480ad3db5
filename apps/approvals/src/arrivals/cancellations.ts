import { groupBy } from '#async';
import { reason, type Reason } from '#contracts';
import type { Transaction } from '#database';

export const cancelledBy = (who: string): Reason =>
  reason('approval_cancelled', `${who} cancelled this call. To make it after all, use a new request id.`);

/** Stores a cancellation that arrived before its intent. Returns whether it is new. */
export async function noteCancellation(tx: Transaction, requestKey: string, grant: string): Promise<boolean> {
  const written = await tx.query(
    'INSERT INTO approvals.cancellations (request_key, "grant") VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1',
    [requestKey, grant],
  );
  return written.length > 0;
}

/** The grants that cancelled each of these requests before it arrived. */
export async function earlyCancellations(
  tx: Transaction,
  requestKeys: string[],
): Promise<(requestKey: string) => string[]> {
  const rows = await tx.query<{ key: string; grant: string }>(
    'SELECT request_key AS key, "grant" FROM approvals.cancellations WHERE request_key = ANY($1)',
    [requestKeys],
  );
  const byKey = groupBy(rows, ({ key }) => key);
  return (requestKey) => (byKey.get(requestKey) ?? []).map(({ grant }) => grant);
}
