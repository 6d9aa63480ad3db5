import type { CapacityEnvironment } from '#config';
import { Problem } from '#contracts';
import type { Transaction } from '#database';
import type { Person } from '#service';

const refuse = (who: string, limit: number): Problem =>
  new Problem('limit_exceeded', `${who} may have ${limit} standing consents. Withdraw one first.`);

/** @throws Problem when the person or the tenant has no room for another standing consent */
export async function checkQuota(
  tx: Transaction,
  { tenant, user }: Person,
  { WRIT_MAX_CONSENTS_PER_PERSON: perPerson, WRIT_MAX_CONSENTS_PER_TENANT: perTenant }: CapacityEnvironment,
): Promise<void> {
  await tx.lock([`consents of ${tenant}`]);
  const [{ own, total } = { own: 0, total: 0 }] = await tx.query<{ own: number; total: number }>(
    `SELECT count(*) FILTER (WHERE given_by = $2)::int AS own, count(*)::int AS total FROM approvals.consents
     WHERE tenant = $1 AND kind = 'standing' AND withdrawal IS NULL AND expires_at > now()`,
    [tenant, user],
  );
  if (own >= perPerson) throw refuse('One person', perPerson);
  if (total >= perTenant) throw refuse('The tenant', perTenant);
}
