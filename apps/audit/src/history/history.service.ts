import { Injectable } from '@nestjs/common';
import { In, type EntityManager } from 'typeorm';
import { groupBy } from '#async';
import { AuthorityChange, parseOwnJson, withGrants, type AuditRecord, type Grant } from '#contracts';
import { digestBytes } from '#crypto';
import { Database } from '#database';
import { ChangeRow } from './change.entity.js';

/** A grant as it stood at a position of the authority log, if it has reached audit, and the digest of that change. */
export type GrantAt = (id: string, position: number) => { grant: Grant; digest: string } | undefined;

/** The record with its grants' terms as they stood at policy's decision. */
export const withChain = (record: AuditRecord, grantAt: GrantAt): AuditRecord =>
  withGrants(record, (id) => grantAt(id, record.decisions[0]?.authorityPosition ?? -1)?.grant);

@Injectable()
export class HistoryService {
  constructor(private readonly database: Database) {}

  /** Every version of these grants, the latest first. */
  async versions(tenant: string, ids: string[], manager = this.database.manager): Promise<ChangeRow[]> {
    if (ids.length === 0) return [];
    return manager.find(ChangeRow, {
      where: { tenant, kind: 'grant', id: In([...new Set(ids)]) },
      order: { version: 'DESC' },
    });
  }

  async grants(tenant: string, ids: string[], manager?: EntityManager): Promise<GrantAt> {
    const read = (await this.versions(tenant, ids, manager)).map(({ payload, position }) => ({
      change: AuthorityChange.parse(parseOwnJson(payload)),
      digest: digestBytes(payload),
      position,
    }));
    const versions = groupBy(read, ({ change }) => change.id);
    return (id, position) => {
      const { change, digest = '' } = versions.get(id)?.find((version) => version.position <= position) ?? {};
      return change?.kind === 'grant' ? { grant: change.body, digest } : undefined;
    };
  }
}
