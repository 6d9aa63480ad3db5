import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  parseOwnJson,
  RecordDetails,
  redactRecord,
  withDetails,
  type AuditQuery,
  type AuditRecord,
  type Money,
  type Page,
} from '#contracts';
import { Database } from '#database';
import { found, hasRole, type Person } from '#service';
import { bySize, documentsOf } from '../documents/stored.js';
import { HistoryService, withChain } from '../history/history.service.js';
import { Finder, type Direction } from './finder.js';
import type { RevisionRow } from './record.entity.js';

const UNERASED = `SELECT intent_id AS id FROM ledger.documents WHERE intent_id = ANY($1) AND kind IN ('values', 'details')`;

@Injectable()
export class RecordsService {
  constructor(
    private readonly database: Database,
    private readonly history: HistoryService,
    private readonly finder: Finder,
    private readonly view: AuthorityView,
  ) {}

  /** Newest first, unless asked otherwise. */
  async search(
    auditor: Person,
    query: AuditQuery,
    direction: Direction = 'DESC',
  ): Promise<Page<AuditRecord>> {
    const { items, next } = await this.finder.page(auditor.tenant, query, direction);
    return { items: await this.#show(auditor, items), next };
  }

  async get(auditor: Person, id: string): Promise<AuditRecord> {
    const rows = await this.finder.latest(auditor.tenant).andWhere({ id }).getMany();
    return found((await this.#show(auditor, rows))[0], 'record');
  }

  async #amountsOf(rows: RevisionRow[]): Promise<Map<string, { amount: Money }>> {
    const priced = await this.database.query<Money & { id: string }>(
      'SELECT id, amount::text, currency FROM audit.facts WHERE id = ANY($1) AND amount IS NOT NULL',
      [rows.map(({ id }) => id)],
    );
    return new Map(priced.map(({ id, ...amount }) => [id, { amount }]));
  }

  async #show(auditor: Person, rows: RevisionRow[]): Promise<AuditRecord[]> {
    const authority = this.view.of(auditor.tenant);
    return (await this.#read(auditor, rows)).map((record) => {
      const { principal, approval, outcome } = record;
      const ids = [
        principal,
        ...(approval?.approvers ?? []).map(({ user }) => user),
        approval?.rejectedBy?.user,
        approval?.consent?.givenBy,
        outcome?.reconciliation?.by,
      ].filter((id) => id !== undefined);
      const people = [...new Set(ids)]
        .map((id) => ({ id, label: authority.labelOf(id) }))
        .filter(({ id, label }) => label !== id);
      return people.length > 0 ? { ...record, people } : record;
    });
  }

  /** By intent. A record that was erased has none. */
  async #detailsOf(rows: RevisionRow[]): Promise<Map<string, RecordDetails>> {
    const found = new Map<string, RecordDetails>();
    for (const slice of await bySize(this.database, rows)) {
      const ids = slice.map(({ id }) => id);
      const stored = await documentsOf(this.database, ids, 'values');
      for (const { id, details } of slice) {
        const own = stored.get(id)?.find(({ kind, digest }) => kind === 'details' && digest === details);
        if (own) found.set(id, RecordDetails.parse(parseOwnJson(own.payload)));
      }
    }
    return found;
  }

  async #unerased(rows: RevisionRow[]): Promise<Set<string>> {
    const kept = await this.database.query<{ id: string }>(UNERASED, [rows.map(({ id }) => id)]);
    return new Set(kept.map(({ id }) => id));
  }

  async #read(auditor: Person, rows: RevisionRow[]): Promise<AuditRecord[]> {
    const isTrusted = hasRole(auditor, 'auditor-sensitive');
    const drafts = rows.filter(({ details }) => details === null);
    const grantAt = await this.history.grants(
      auditor.tenant,
      drafts.flatMap(({ body }) => body.chain.map(({ id }) => id)),
    );
    const sealed = rows.filter(({ details }) => details !== null);
    const values = await this.#detailsOf(isTrusted ? sealed : []);
    const unerased = isTrusted ? values : await this.#unerased(sealed);
    const amounts = await this.#amountsOf(isTrusted ? rows : []);

    return rows.map(({ id, body, details }) => {
      if (details === null) {
        // A draft never shows as complete, so that a complete record always has a proof.
        const draft = { ...withChain(body, grantAt), complete: false };
        return isTrusted ? { ...draft, ...amounts.get(id) } : redactRecord(draft);
      }
      if (!unerased.has(id)) return { ...body, erased: true };
      const own = values.get(id);
      return own ? { ...withDetails(body, own), ...amounts.get(id) } : body;
    });
  }
}
