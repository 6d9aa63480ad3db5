import { Injectable } from '@nestjs/common';
import type { SelectQueryBuilder } from 'typeorm';
import { Uuid, type AuditFilters, type AuditQuery, type Page } from '#contracts';
import { byTime, Database, paginate } from '#database';
import { narrowToRange } from '../time-range.js';
import { FactsRow } from './facts.js';
import { compilePattern, isPattern } from './patterns.js';
import { RevisionRow } from './record.entity.js';
import { termsFor } from './terms.js';

export type Filters = Omit<AuditQuery, 'limit' | 'cursor'>;
export type Direction = 'ASC' | 'DESC';

/** How many records are read in order of time before the index of terms is asked instead. */
const NEARBY = 5000;

const IS_LATEST =
  'NOT EXISTS (SELECT FROM ledger.records later WHERE later.id = record.id AND later.sequence > record.sequence)';
const FITS = 'EXISTS (SELECT FROM unnest(resources) AS resource WHERE resource ~ :expression)';

/** A table, and the two conditions that a match meets: one that its index of terms serves, and the rest. */
interface Search {
  table: 'audit.revisions' | 'audit.facts';
  indexed: string;
  rest: string;
  parameters: Record<string, unknown>;
}

const allOf = (...conditions: (string | false | undefined)[]): string =>
  conditions.filter(Boolean).join(' AND ') || 'true';

/** What is no UUID names no intent. */
const intentOf = (id: string | undefined): string | null => Uuid.safeParse(id).data ?? null;

function inFacts(tenant: string, given: AuditFilters): Search {
  const { resource, intentId, requestId, externalId, traceId, ...filters } = given;
  const pattern = resource && isPattern(resource) ? compilePattern(tenant, resource) : undefined;
  const all = [...termsFor(tenant, filters), ...(pattern?.terms ?? termsFor(tenant, { resource }))];
  const ofOneCall = termsFor(tenant, { requestId, externalId, traceId });
  return {
    table: 'audit.facts',
    indexed: allOf(
      all.length > 0 && 'terms @> :all',
      intentId && 'id = :intent',
      ofOneCall.length > 0 &&
        `id = ANY(ARRAY(SELECT id FROM audit.revisions record WHERE terms @> :ofOneCall AND ${IS_LATEST}))`,
    ),
    rest: pattern ? FITS : 'true',
    parameters: { all, ofOneCall, intent: intentOf(intentId), expression: pattern?.expression },
  };
}

@Injectable()
export class Finder {
  constructor(private readonly database: Database) {}

  /** The latest revision of each of the tenant's records. */
  latest(tenant: string): SelectQueryBuilder<RevisionRow> {
    return this.database.manager
      .createQueryBuilder(RevisionRow, 'record')
      .where({ tenant })
      .andWhere(IS_LATEST);
  }

  /** The facts of each of the tenant's records that matches every filter. */
  facts(tenant: string, { from, to, ...filters }: Filters): SelectQueryBuilder<FactsRow> {
    const { indexed, rest, parameters } = inFacts(tenant, filters);
    const query = this.database.manager
      .createQueryBuilder(FactsRow, 'facts')
      .where({ tenant })
      .andWhere(`${indexed} AND ${rest}`, parameters);
    narrowToRange(query, 'decided_at', { from, to });
    return query;
  }

  async page(
    tenant: string,
    { limit, cursor, from, to, ...filters }: AuditQuery,
    direction: Direction,
  ): Promise<Page<RevisionRow>> {
    const order = byTime<RevisionRow>('decidedAt', 'id', direction);
    const query = this.latest(tenant);
    narrowToRange(query, 'decided_at', { from, to });
    if (termsFor(tenant, filters).length > 0) {
      const [start] = (await paginate(query.clone(), order, { limit: 1, cursor })).items;
      if (!start) return { items: [], next: null };
      const end = direction === 'DESC' ? from : to;
      const ids = await this.#idsFrom(
        start,
        end,
        direction,
        await this.#searchFor(tenant, filters),
        limit + 1,
      );
      query.andWhere('record.id = ANY(:ids)', { ids });
    }
    return paginate(query, order, { limit, cursor });
  }

  /** Only a pattern needs the facts. Any other search reads the ledger, whose terms cannot be changed unseen. */
  async #searchFor(tenant: string, { resource, intentId, ...filters }: AuditFilters): Promise<Search> {
    if (resource && isPattern(resource)) return inFacts(tenant, { resource, intentId, ...filters });
    const [all, [folded]] = [termsFor(tenant, filters), termsFor(tenant, { resource })];
    const spellings = folded
      ? await this.database.query<{ term: string }>('SELECT term FROM audit.spellings WHERE folded = $1', [
          folded,
        ])
      : [];
    return {
      table: 'audit.revisions',
      indexed: allOf(
        all.length > 0 && 'terms @> :all',
        folded && 'terms && :any',
        intentId && 'id = :intent',
      ),
      rest: IS_LATEST,
      parameters: { all, intent: intentOf(intentId), any: [folded, ...spellings.map(({ term }) => term)] },
    };
  }

  /**
   * The first `count` matches from `start` on. PostgreSQL cannot tell how common a term is, or when it was in use, and
   * a wrong guess reads every record. So the plan is chosen here: a common term fills the page from the records
   * nearby, and for any other the index of terms has few to sort.
   */
  #idsFrom(
    start: RevisionRow,
    end: string | undefined,
    direction: Direction,
    { table, indexed, rest, parameters }: Search,
    count: number,
  ): Promise<string[]> {
    const [onward, short] = direction === 'DESC' ? ['<=', '>='] : ['>=', '<'];
    const range = `tenant = :tenant AND (decided_at, id) ${onward} (:at, :id) ${end ? `AND decided_at ${short} :end` : ''}`;
    const order = `ORDER BY decided_at ${direction}, id ${direction}`;
    const values = {
      ...parameters,
      tenant: start.tenant,
      at: start.decidedAt,
      id: start.id,
      end: end && new Date(end),
    };

    return this.database.transaction(async (tx) => {
      const idsOf = async (sql: string): Promise<string[]> => {
        const bound = tx.manager.dataSource.driver.escapeQueryWithParameters(sql, values);
        // Not prepared, because the best plan depends on the values.
        return (await tx.manager.query<{ id: string }[]>(...bound)).map(({ id }) => id);
      };
      await tx.query('SET LOCAL enable_seqscan = off; SET LOCAL jit = off');
      const nearby = await idsOf(
        `SELECT id FROM (SELECT * FROM ${table} WHERE ${range} ${order} LIMIT ${NEARBY}) AS record
         WHERE ${indexed} AND ${rest} ${order} LIMIT ${count}`,
      );
      if (nearby.length === count) return nearby;
      const beyond = await idsOf(`SELECT id FROM ${table} WHERE ${range} ${order} OFFSET ${NEARBY} LIMIT 1`);
      if (beyond.length === 0) return nearby;
      // The inner OFFSETs keep the planner from walking in order of time, and from testing the rest before it sorts.
      return idsOf(
        `SELECT id FROM (
           SELECT id, decided_at, ${table === 'audit.facts' ? 'resources' : 'sequence'}
           FROM (SELECT * FROM ${table} WHERE ${indexed} OFFSET 0) AS matching WHERE ${range} ${order} OFFSET 0) AS record
         WHERE ${rest} ${order} LIMIT ${count}`,
      );
    });
  }
}
