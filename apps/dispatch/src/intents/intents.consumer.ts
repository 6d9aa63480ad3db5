import { Controller, Inject } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { HOUR, LIMITS, reason, type Reason } from '#contracts';
import { Keyring } from '#crypto';
import { Backlog, Database, purge, type Transaction } from '#database';
import { VerifiedDossier, type VerifiedMessage } from '#dossier';
import { Consumes, ENVIRONMENT, Lifecycle, type ServiceEnvironment } from '#service';
import { Stage } from '#stage';
import { Worker } from '../attempts/worker.js';
import { Ender, type Ended } from './ender.js';
import { IntentRow, rowFor } from './intent.entity.js';

const laneFull = (limit: number): Reason =>
  reason(
    'limit_exceeded',
    `This connector is at its limit of ${limit} calls waiting or under way. Try later, under a new request id.`,
  );

const issuanceNumber = (dossier: VerifiedDossier): number => dossier.all('issuance').at(-1)?.number ?? 0;

/** Parks what is issued. No call is made while a batch is open, so a slow downstream never causes a rebalance. */
@Controller()
export class IntentsConsumer {
  readonly #backlog: Backlog;

  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly worker: Worker,
    private readonly ender: Ender,
    @Inject(ENVIRONMENT) environment: ServiceEnvironment,
    lifecycle: Lifecycle,
  ) {
    this.#backlog = new Backlog(
      environment.WRIT_MAX_PARKED_PER_CONNECTOR,
      'SELECT count(*) FROM dispatch.intents WHERE lane = key AND due_at IS NOT NULL',
    );
    lifecycle.every(HOUR, () =>
      purge(
        database,
        'intents',
        `created_at < $1 AND due_at IS NULL AND state <> 'unknown'`,
        LIMITS.requestMemory,
      ),
    );
  }

  @Consumes('issued')
  async issued(records: BusRecord[]): Promise<void> {
    await this.stage.parcels(
      records,
      ({ dossier }) => (dossier.isCleared && !dossier.outcome) || 'the dossier is not cleared, or has ended',
      (parcels) => this.#park(parcels),
    );
    this.worker.wake();
  }

  #park(parcels: VerifiedMessage[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const now = new Date(await tx.now());
      const arrivals = new Map(parcels.map((parcel) => [rowFor(parcel, now), parcel]));
      await this.#backlog.expect(
        tx,
        [...arrivals.keys()].map(({ lane }) => lane),
      );
      const fresh = new Set(await tx.writeAll(IntentRow, [...arrivals.keys()], 'keep'));
      await this.#denyExcess(
        tx,
        [...arrivals].filter(([row]) => fresh.has(row)),
      );
      for (const row of fresh) arrivals.delete(row);

      // The rest are duplicates, or the issuances that dispatch has asked for.
      const known = await tx.lockAll(
        IntentRow,
        [...arrivals.keys()].map(({ id }) => id),
      );
      for (const { dossier, sealed } of arrivals.values()) {
        const row = known.get(dossier.intentId);
        if (!row?.awaitsIssuance || !row.dossier) continue;
        const held = VerifiedDossier.verify(row.dossier, this.keyring);
        if (issuanceNumber(dossier) <= issuanceNumber(held)) continue;
        Object.assign(row, {
          dossier: held.merge(dossier).toJSON(),
          sealed: sealed ?? null,
          awaitsIssuance: false,
          turn: row.turn + 1,
          dueAt: now,
        });
        await tx.writeAll(IntentRow, [row], 'replace');
      }
    });
  }

  /** Only new intents, of which nothing can have been sent. Their rows stay, so a duplicate is not taken for new. */
  async #denyExcess(tx: Transaction, fresh: [IntentRow, VerifiedMessage][]): Promise<void> {
    const ended: Ended[] = [];
    for (const [row, { dossier }] of fresh) {
      if (this.#backlog.isFull(row.lane))
        ended.push({ row, dossier, ending: { status: 'denied', reason: laneFull(this.#backlog.limit) } });
      else this.#backlog.add(row.lane);
    }
    if (ended.length === 0) return;
    await this.ender.end(tx, ended);
    await tx.writeAll(
      IntentRow,
      ended.map(({ row }) => row),
      'replace',
    );
  }
}
