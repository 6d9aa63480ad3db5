import type { Transaction } from '#database';

// A tenant's revocation fence is the authority position of its latest revocation. It is kept in the table `stops`.
// An attempt shares the row's lock while it is being recorded, and a revocation takes the lock for itself. So either
// the revocation's list sees the attempt, or the attempt sees that it must be revalidated.

/** Each tenant's fence, which cannot rise until the transaction ends. */
export async function shareFences(tx: Transaction, tenants: string[]): Promise<Map<string, number>> {
  const wanted = [...new Set(tenants)];
  if (wanted.length === 0) return new Map();
  const share = () =>
    tx.query<{ tenant: string; position: number }>(
      'SELECT * FROM dispatch.stops WHERE tenant = ANY($1) ORDER BY tenant FOR SHARE',
      [wanted],
    );

  let rows = await share();
  if (rows.length < wanted.length) {
    await tx.query(
      'INSERT INTO dispatch.stops SELECT unnest($1::text[]), -1 ORDER BY 1 ON CONFLICT DO NOTHING',
      [wanted],
    );
    rows = await share();
  }
  return new Map(rows.map(({ tenant, position }) => [tenant, position]));
}

export async function raiseFence(tx: Transaction, tenant: string, position: number): Promise<void> {
  await tx.query(
    'INSERT INTO dispatch.stops VALUES ($1, $2) ON CONFLICT (tenant) DO UPDATE SET position = greatest(stops.position, $2)',
    [tenant, position],
  );
}
