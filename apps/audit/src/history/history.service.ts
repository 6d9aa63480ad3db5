import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { groupBy } from '#async';
import { AuthorityChange, parseOwnJson, withGrants, type AuditRecord, type Grant } from '#contracts';
import { digestBytes } from '#crypto';
import { Database, type Transaction } from '#database';
import type { ChangeRow } from './change.entity.js';

/** A grant as it stood at a position of the authority log, if it has reached audit, and the digest of that change. */
export type GrantAt = (id: string, position: number) => { grant: Grant; digest: string } | undefined;

/** The record with its grants' terms as they stood at policy's decision. */
export const withChain = (record: AuditRecord, grantAt: GrantAt): AuditRecord =>
  withGrants(record, (id) => grantAt(id, record.decisions[0]?.authorityPosition ?? -1)?.grant);

type Reader = Pick<Transaction, 'query'>;
type Version = Pick<ChangeRow, 'id' | 'position' | 'payload' | 'signature'>;

const VERSIONS = `
  SELECT version.* FROM unnest($2::text[]) AS wanted CROSS JOIN LATERAL (
    SELECT id, position, payload, signature FROM ledger.changes
    WHERE tenant = $1 AND kind = 'grant' AND id = wanted ORDER BY version DESC) AS version`;

const REACHED =
  'SELECT tenant, position FROM audit.tenants JOIN audit.progress USING (partition) WHERE tenant = ANY($1)';

/** Together, a little longer than the history's consumer rests. */
const PAUSES = [50, 100, 100, 150];

@Injectable()
export class HistoryService {
  /** By the payload, so that it is never stale. A task's calls all name the same grants. */
  readonly #parsed = new LRUCache<string, { change: AuthorityChange; digest: string }>({
    maxSize: 4 * 2 ** 20,
    sizeCalculation: (_, payload) => payload.length + 1,
    memoMethod: (payload) => ({
      change: AuthorityChange.parse(parseOwnJson(payload)),
      digest: digestBytes(payload),
    }),
  });

  constructor(private readonly database: Database) {}

  /** Every version of these grants, each grant's latest first. */
  async versions(tenant: string, ids: string[], reader: Reader = this.database): Promise<Version[]> {
    return ids.length === 0 ? [] : reader.query<Version>(VERSIONS, [tenant, [...new Set(ids)]]);
  }

  async grants(tenant: string, ids: string[], reader?: Reader): Promise<GrantAt> {
    const versions = groupBy(await this.versions(tenant, ids, reader), ({ id }) => id);
    return (id, position) => {
      const version = versions.get(id)?.find((each) => each.position <= position);
      const { change, digest = '' } = version ? this.#parsed.memo(version.payload) : {};
      return change?.kind === 'grant' && change.id === id ? { grant: change.body, digest } : undefined;
    };
  }

  /** Returns how to tell whether the history has all of a tenant's changes up to a position. */
  async reach(reader: Reader, tenants: string[]): Promise<(tenant: string, position: number) => boolean> {
    const rows = await reader.query<{ tenant: string; position: number }>(REACHED, [[...new Set(tenants)]]);
    const reached = new Map(rows.map(({ tenant, position }) => [tenant, position]));
    return (tenant, position) => position <= (reached.get(tenant) ?? -Infinity);
  }

  /** Gives the history a moment to reach these positions, which costs less than a draft. It may still be behind. */
  async awaitBriefly(wanted: { tenant: string; position: number }[]): Promise<void> {
    const tenants = wanted.map(({ tenant }) => tenant);
    for (const pause of PAUSES) {
      const hasReached = await this.reach(this.database, tenants);
      if (wanted.every(({ tenant, position }) => hasReached(tenant, position))) return;
      await setTimeout(pause);
    }
  }
}
