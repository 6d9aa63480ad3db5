import { Injectable } from '@nestjs/common';
import { groupBy } from '#async';
import type { Message } from '#bus';
import type { Transaction } from '#database';
import { Events } from '#service';
import { alertsOf } from '../alerts/alerts-of.js';
import { AlertsService } from '../alerts/alerts.service.js';
import { DocumentRow } from '../documents/document.entity.js';
import { HistoryService } from '../history/history.service.js';
import { MerkleLog } from '../log/merkle-log.js';
import { RecordRow } from '../records/record.entity.js';
import { scheduleErasureOfRecords } from '../retention/expiries.js';
import type { Filing } from './filing-of.js';
import { seal } from './seal.js';

export type Revision = Pick<RecordRow, 'id' | 'sequence' | 'tenant' | 'body'>;

/** A document that comes after its outcome was sealed is kept, and makes no second leaf. */
export const isSealedIn = (revisions: Revision[] | undefined, { draft }: Filing): boolean =>
  revisions?.some(({ sequence }) => sequence >= (draft.body.outcome?.sequence ?? 0)) ?? false;

/** The sealed records. Whoever seals an intent that has a draft holds the lock on that row. */
@Injectable()
export class Ledger {
  constructor(
    private readonly merkle: MerkleLog,
    private readonly history: HistoryService,
    private readonly alerts: AlertsService,
    private readonly events: Events,
  ) {}

  async revisionsOf(tx: Transaction, ids: string[]): Promise<Map<string, Revision[]>> {
    const sql = 'SELECT id, sequence, tenant, body FROM ledger.records WHERE id = ANY($1)';
    return groupBy(await tx.query<Revision>(sql, [ids]), ({ id }) => id);
  }

  eventOf({ id, sequence, tenant, body }: Revision): Message {
    return this.events.event(
      { topic: 'records', tenant },
      'writ.record.v1',
      `${id}/record/${sequence}`,
      body,
    );
  }

  /**
   * Makes each a record that can no longer change, and a leaf of its tenant's log. Returns their events.
   * @throws BrokenLog
   */
  async seal(tx: Transaction, filings: Filing[]): Promise<Message[]> {
    if (filings.length === 0) return [];
    const byTenant = groupBy(
      filings.toSorted((a, b) => a.draft.decidedAt.getTime() - b.draft.decidedAt.getTime()),
      ({ draft }) => draft.tenant,
    );
    const [, ...batches] = await Promise.all([
      this.merkle.lock(
        tx,
        [...byTenant.keys()].map((tenant) => ({ tenant, log: 'records' })),
      ),
      ...Array.from(byTenant, async ([tenant, own]) => {
        const grants = own.flatMap(({ draft }) => draft.body.chain.map(({ id }) => id));
        const grantAt = await this.history.grants(tenant, grants, tx);
        return { tenant, sealed: own.map((filing) => seal(filing, grantAt)) };
      }),
    ]);

    const rows: RecordRow[] = [];
    for (const { tenant, sealed } of batches) {
      const first = await this.merkle.append(tx, { tenant, log: 'records' }, sealed);
      rows.push(...sealed.map(({ row }, offset) => ({ ...row, leaf: first + offset })));
    }
    await Promise.all([
      tx.writeAll(RecordRow, rows),
      tx.writeAll(
        DocumentRow,
        batches.flatMap(({ sealed }) => sealed.flatMap(({ packs }) => packs)),
      ),
      scheduleErasureOfRecords(
        tx,
        filings.map(({ draft }) => draft),
      ),
      this.alerts.raise(
        tx,
        rows.flatMap(({ body }) => alertsOf(body)),
      ),
    ]);
    return rows.map((row) => this.eventOf(row));
  }
}
