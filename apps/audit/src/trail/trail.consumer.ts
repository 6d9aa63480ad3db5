import { Controller } from '@nestjs/common';
import { groupBy } from '#async';
import type { BusRecord } from '#bus';
import { Change, SERVICES } from '#contracts';
import { digestJson, Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { Consumes, Events, Parties } from '#service';
import { Stage } from '#stage';
import { AlertsService } from '../alerts/alerts.service.js';
import { BrokenLog, MerkleLog } from '../log/merkle-log.js';
import { scheduleErasureOfPlans } from '../retention/expiries.js';
import { filingOfChange, TrailRow } from './trail.entity.js';

type Arrival = Omit<TrailRow, 'leaf'>;

@Controller()
export class TrailConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly events: Events,
    private readonly merkle: MerkleLog,
    private readonly alerts: AlertsService,
    parties: Parties,
  ) {
    parties.gather.set('trail', 200);
  }

  @Consumes('trail')
  async changes(records: BusRecord[]): Promise<void> {
    const open = (record: BusRecord): Arrival => {
      const {
        changeId: id,
        tenant,
        at,
        by,
        kind,
        id: subject,
        action,
      } = this.keyring.readFrom(SERVICES, Change, record);
      const signed = { payload: String(record.value), signature: record.signature ?? '' };
      return { id, tenant, at: new Date(at), author: by, kind, subject, action, ...signed };
    };
    await this.stage.run(records, open, (rows) => this.database.transaction((tx) => this.#file(tx, rows)));
  }

  async #file(tx: Transaction, arrivals: Arrival[]): Promise<void> {
    const byTenant = groupBy(
      new Map(arrivals.map((arrival) => [arrival.id, arrival])).values(),
      ({ tenant }) => tenant,
    );
    await this.merkle.lock(
      tx,
      [...byTenant.keys()].map((tenant) => ({ tenant, log: 'changes' })),
    );
    const known = await tx.query<{ id: string }>('SELECT id FROM ledger.trail WHERE id = ANY($1)', [
      arrivals.map(({ id }) => id),
    ]);

    for (const [tenant, own] of byTenant) {
      const fresh = own.filter((arrival) => !known.some(({ id }) => id === arrival.id));
      if (fresh.length === 0) continue;
      const first = await this.#append(tx, tenant, fresh);
      await tx.writeAll(
        TrailRow,
        fresh.map((arrival, offset) => ({ ...arrival, leaf: first === undefined ? -1 : first + offset })),
      );
      await scheduleErasureOfPlans(tx, fresh);
      await this.#announce(tx, tenant, fresh);
    }
  }

  /** A change is kept even when its log is broken. It then has no leaf, which an export shows. */
  async #append(tx: Transaction, tenant: string, fresh: Arrival[]): Promise<number | undefined> {
    const leaves = fresh.map((arrival) => ({
      leaf: {
        id: arrival.id,
        content: digestJson({ payload: arrival.payload, signature: arrival.signature }),
        filing: digestJson(filingOfChange(arrival)),
      },
    }));
    try {
      return await this.merkle.append(tx, { tenant, log: 'changes' }, leaves);
    } catch (error) {
      if (!(error instanceof BrokenLog)) throw error;
      await this.alerts.raiseBroken(tx, error);
      return undefined;
    }
  }

  async #announce(tx: Transaction, tenant: string, fresh: Arrival[]): Promise<void> {
    // A tenant has topics only from its first bundle, and users may be registered before that.
    if (!(await tx.manager.existsBy(TrailRow, { tenant, kind: 'bundle' }))) return;
    for (const { id: changeId, author: by, kind, subject: id, action } of fresh) {
      tx.emit(
        this.events.event({ topic: 'changes', tenant }, 'writ.change.v1', changeId, {
          changeId,
          by,
          kind,
          id,
          action,
        }),
      );
    }
  }
}
