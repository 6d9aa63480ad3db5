import { setImmediate } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { HOUR, LIMITS } from '#contracts';
import { Database, purge } from '#database';
import { Consumes, Lifecycle } from '#service';
import { Stage } from '#stage';
import { Lanes } from '../lanes/lanes.js';
import { LinkStore } from '../links/link-store.js';
import { ArrivalsService } from './arrivals.service.js';
import { CatchUps } from './catch-ups.js';
import { IntentStore } from './intent-store.js';

/** A lane's name and a record's key both begin with the tenant. */
const tenantIn = (name = ''): string => name.slice(0, Math.max(name.indexOf('/'), 0));

/** No call is awaited while a batch is open, so a slow downstream never causes a rebalance. */
@Controller()
export class IntentsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly view: AuthorityView,
    private readonly arrivals: ArrivalsService,
    private readonly lanes: Lanes,
    private readonly store: IntentStore,
    private readonly links: LinkStore,
    database: Database,
    lifecycle: Lifecycle,
  ) {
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
    // Keys are not signed, so they only give catch-ups a head start. Intents that will wait anyway need none.
    const catchUps = new CatchUps(this.view);
    const crowded = new Set(this.lanes.crowded.map(tenantIn));
    for (const tenant of new Set(records.map(({ key }) => tenantIn(key))))
      if (tenant && !crowded.has(tenant)) void catchUps.begin(tenant);
    // Verifying holds the thread, so the markers leave first. The view and the bus each gather for one turn.
    await setImmediate();
    await setImmediate();

    await this.stage.dossiers(
      records,
      ({ dossier }) => (dossier.isCleared && !dossier.outcome) || 'the dossier is not cleared, or has ended',
      (messages) => this.arrivals.take(messages, catchUps),
    );
  }

  /**
   * Drops the dossier that is kept of a reconciled intent, and the content of a link. The row stays, so that a duplicate
   * is not taken for new.
   */
  @Consumes('erased')
  erased(records: BusRecord[]): Promise<void> {
    return this.stage.erasures(records, async (tx, notices) => {
      const ids = notices.flatMap(({ intents }) => intents.map(({ id }) => id));
      const kept = await this.store.lockWhere(
        tx,
        'id = ANY($1) AND (dossier IS NOT NULL OR doubt IS NOT NULL)',
        [ids],
      );
      for (const intent of kept) intent.apply({ type: 'erased' });
      await this.store.save(tx, kept);
      await this.links.deleteContent(tx, ids);
    });
  }
}
