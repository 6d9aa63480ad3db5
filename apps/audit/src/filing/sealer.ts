import { Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import { MINUTE, SECOND, wellFormed } from '#contracts';
import { Database, isDatabaseOutage, type Transaction } from '#database';
import { Lifecycle, Log } from '#service';
import { AlertsService } from '../alerts/alerts.service.js';
import { bySize } from '../documents/stored.js';
import { BrokenLog } from '../log/merkle-log.js';
import { DraftRow } from '../records/record.entity.js';
import { isSealedIn, Ledger } from './ledger.js';

const BATCH = 100;
/** With nothing ready, it looks only every so many seconds, for what another replica has left. */
const IDLE_SECONDS = 5;

const WITH_READY = 'SELECT DISTINCT tenant FROM audit.drafts WHERE ready';

// A draft waits until the authority log's history has reached its rulings, so that its chain is as it stood and
// each can be replayed. One that has failed is tried again each minute, behind all the others.
const CLAIM = `
  SELECT id FROM audit.drafts
  WHERE tenant = $1 AND ready AND ($2::uuid IS NULL OR id = $2)
    AND last_position <= (SELECT progress.position FROM audit.tenants JOIN audit.progress USING (partition) WHERE tenant = $1)
    AND (failed_at IS NULL OR failed_at < now() - interval '1 minute')
  ORDER BY failed_at NULLS FIRST, decided_at LIMIT ${BATCH} FOR UPDATE SKIP LOCKED`;

/** Seals the ended drafts, which filing could not. */
@Injectable()
export class Sealer {
  readonly #loop: Loop;
  /** When each tenant's log was last found broken. Its drafts wait, and hold up no other tenant's. */
  readonly #broken = new Map<string, number>();
  #skips = 0;

  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly alerts: AlertsService,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(SECOND, () => this.#skips-- <= 0 && this.#sealForAll());
  }

  wake(): void {
    this.#skips = 0;
    this.#loop.wake();
  }

  /** One batch for each tenant, so that none holds up another. Returns whether more may be waiting. */
  async #sealForAll(): Promise<boolean> {
    this.#skips = IDLE_SECONDS - 1;
    let more = false;
    for (const { tenant } of await this.database.query<{ tenant: string }>(WITH_READY)) {
      this.#skips = 0;
      if (performance.now() - (this.#broken.get(tenant) ?? -Infinity) >= MINUTE)
        more = (await this.#sealSome(tenant)) || more;
    }
    return more;
  }

  /** After a failure each draft is tried alone, so that one holds up no other. */
  async #sealSome(tenant: string, only: string | null = null): Promise<boolean> {
    let ids: string[] = [];
    try {
      await this.database.transaction(async (tx) => {
        const [first = []] = await bySize(tx, await tx.query<{ id: string }>(CLAIM, [tenant, only]));
        ids = first.map(({ id }) => id);
        if (ids.length > 0) await this.#seal(tx, ids);
      });
    } catch (error) {
      if (ids.length === 0 || isDatabaseOutage(error)) throw error;
      if (error instanceof BrokenLog) await this.#report(error);
      else if (only === null) for (const id of ids) await this.#sealSome(tenant, id);
      else {
        this.log.error('a record cannot be sealed', error, { intentId: only });
        await this.database.query('UPDATE audit.drafts SET failed_at = now() WHERE id = $1', [only]);
      }
    }
    return ids.length > 0;
  }

  async #seal(tx: Transaction, ids: string[]): Promise<void> {
    const [drafts, revisions] = await Promise.all([
      tx.lockAll(DraftRow, ids),
      this.ledger.revisionsOf(tx, ids),
    ]);
    const fresh = [...drafts.values()]
      .map((draft) => ({ draft: Object.assign(draft, { body: wellFormed(draft.body) }), added: [] }))
      .filter((filing) => !isSealedIn(revisions.get(filing.draft.id), filing));
    tx.emit(...(await this.ledger.seal(tx, fresh)));
    tx.send('DELETE FROM audit.drafts WHERE id = ANY($1)', [ids]);
  }

  async #report(error: BrokenLog): Promise<void> {
    const { tenant } = error.id;
    this.log.error('records cannot be sealed', error, { tenant });
    await this.database.transaction((tx) => this.alerts.raiseBroken(tx, error));
    this.#broken.set(tenant, performance.now());
  }
}
