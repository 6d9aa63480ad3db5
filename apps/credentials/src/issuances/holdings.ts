import type { Database } from '#database';
import { STAMP_OF_SOURCES } from '../leaks/stored-credentials.js';
import type { AgreementRow } from '../oauth/clients/agreement.entity.js';
import type { StoredSecret } from '../secrets/secrets.service.js';

/** What is stored for one connector's issuances, at one moment. Every value in it is still encrypted. */
export interface Holdings {
  /** Changes with any credential of the tenant. */
  stamp: string;
  secrets: StoredSecret[];
  /** The latest first. */
  agreements: Pick<AgreementRow, 'name' | 'encrypted'>[];
}

const HOLDINGS = `
  SELECT (${STAMP_OF_SOURCES}) AS stamp,
    (SELECT coalesce(json_agg(secret), '[]') FROM (
      SELECT tenant, name, version, destination, encrypted FROM credentials.secrets
      WHERE tenant = $1 AND name = ANY($2)) AS secret) AS secrets,
    (SELECT coalesce(json_agg(json_build_object('name', name, 'encrypted', encrypted) ORDER BY agreed_at DESC), '[]')
      FROM credentials.client_agreements WHERE tenant = $1 AND name = ANY($2)) AS agreements`;

/** Each batch reads anew, so it never uses a secret that was replaced or revoked before it began. */
export async function readHoldings(
  database: Database,
  tenant: string,
  secretNames: string[],
): Promise<Holdings> {
  const [holdings] = await database.query<Holdings>(HOLDINGS, [tenant, secretNames]);
  if (!holdings) throw new Error('The database gave no answer.');
  return holdings;
}
