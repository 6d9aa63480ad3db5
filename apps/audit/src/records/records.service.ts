import { Injectable } from '@nestjs/common';
import type { SelectQueryBuilder } from 'typeorm';
import {
  parseOwnJson,
  RecordDetails,
  redactRecord,
  withDetails,
  type AuditFilters,
  type AuditQuery,
  type AuditRecord,
  type Page,
} from '#contracts';
import { byTime, Database, paginate } from '#database';
import { found, hasRole, type Person } from '#service';
import { HistoryService, withChain } from '../history/history.service.js';
import { narrowToRange } from '../time-range.js';
import { RevisionRow } from './record.entity.js';
import { termsFor } from './terms.js';

const FEW = 1000;

export type Filters = Omit<AuditQuery, 'limit' | 'cursor'>;

/** The terms that a record must have all of, and the spellings of a resource that it must have any of. */
interface Wanted {
  all: string[];
  any: string[];
}

@Injectable()
export class RecordsService {
  constructor(
    private readonly database: Database,
    private readonly history: HistoryService,
  ) {}

  /** The latest revision of each of the tenant's records that matches every filter. */
  async matching(
    tenant: string,
    { from, to, ...filters }: Filters,
  ): Promise<SelectQueryBuilder<RevisionRow>> {
    return this.#matching(tenant, await this.#wanted(tenant, filters), { from, to });
  }

  #matching(
    tenant: string,
    { all, any }: Wanted,
    range: Pick<Filters, 'from' | 'to'>,
  ): SelectQueryBuilder<RevisionRow> {
    const query = this.database.manager
      .createQueryBuilder(RevisionRow, 'record')
      .where({ tenant })
      .andWhere(
        'NOT EXISTS (SELECT FROM ledger.records later WHERE later.id = record.id AND later.sequence > record.sequence)',
      );
    if (all.length > 0) query.andWhere('terms @> :all', { all });
    if (any.length > 0) query.andWhere('terms && :any', { any });
    narrowToRange(query, 'decided_at', range);
    return query;
  }

  async #wanted(tenant: string, { resource, ...filters }: AuditFilters): Promise<Wanted> {
    const [all, [folded]] = [termsFor(tenant, filters), termsFor(tenant, { resource })];
    if (folded === undefined) return { all, any: [] };
    const spellings = await this.database.query<{ term: string }>(
      'SELECT term FROM audit.spellings WHERE folded = $1',
      [folded],
    );
    return { all, any: [folded, ...spellings.map(({ term }) => term)] };
  }

  /** Newest first, unless asked otherwise. */
  async search(
    auditor: Person,
    { limit, cursor, from, to, ...filters }: AuditQuery,
    direction: 'ASC' | 'DESC' = 'DESC',
  ): Promise<Page<AuditRecord>> {
    const wanted = await this.#wanted(auditor.tenant, filters);
    const query = this.#matching(auditor.tenant, wanted, { from, to });
    const few = await this.#fewMatches(wanted);
    if (few) query.andWhere('record.id = ANY(:few)', { few });
    const { items, next } = await paginate(query, byTime('decidedAt', 'id', direction), { limit, cursor });
    return { items: await this.#show(auditor, items), next };
  }

  async get(auditor: Person, id: string): Promise<AuditRecord> {
    const rows = await this.#matching(auditor.tenant, { all: [], any: [] }, {}).andWhere({ id }).getMany();
    return found((await this.#show(auditor, rows))[0], 'record');
  }

  /**
   * The ids that match, if they are few. PostgreSQL takes a term that it has no statistics for to be fairly common,
   * and would walk every record in order of time to fill a page with it.
   */
  async #fewMatches({ all, any }: Wanted): Promise<string[] | undefined> {
    if (all.length + any.length === 0) return undefined;
    const rows = await this.database.transaction(async (tx) => {
      await tx.query('SET LOCAL enable_seqscan = off');
      return tx.query<{ id: string }>(
        `SELECT id FROM audit.revisions
         WHERE (cardinality($1::text[]) = 0 OR terms @> $1) AND (cardinality($2::text[]) = 0 OR terms && $2) LIMIT ${FEW + 1}`,
        [all, any],
      );
    });
    return rows.length > FEW ? undefined : rows.map(({ id }) => id);
  }

  async #show(auditor: Person, rows: RevisionRow[]): Promise<AuditRecord[]> {
    const isTrusted = hasRole(auditor, 'auditor-sensitive');
    const drafts = rows.filter(({ details }) => details === null);
    const grantAt = await this.history.grants(
      auditor.tenant,
      drafts.flatMap(({ body }) => body.chain.map(({ id }) => id)),
    );
    const stored = await this.database.query<{ id: string; digest: string; payload: string }>(
      `SELECT intent_id AS id, digest, CASE WHEN $2 THEN payload ELSE '' END AS payload FROM ledger.documents WHERE intent_id = ANY($1) AND kind = 'details'`,
      [rows.map(({ id }) => id), isTrusted],
    );
    // By intent too, so that a row which claims another record's digest cannot stand in for its details.
    const payloads = new Map(stored.map(({ id, digest, payload }) => [`${id} ${digest}`, payload]));

    return rows.map(({ id, body, details }) => {
      if (details === null) {
        // A draft never shows as complete, so that a complete record always has a proof.
        const draft = { ...withChain(body, grantAt), complete: false };
        return isTrusted ? draft : redactRecord(draft);
      }
      const payload = payloads.get(`${id} ${details}`);
      if (payload === undefined) return { ...body, erased: true };
      return isTrusted ? withDetails(body, RecordDetails.parse(parseOwnJson(payload))) : body;
    });
  }
}
