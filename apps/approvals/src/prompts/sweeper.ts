import { Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import { AuthorityView } from '#authority-log';
import { SECOND, type AuthorityKind } from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { Lifecycle } from '#service';
import { Lookout, SOON } from '../lookout.js';
import { PlanCloser } from '../plans/plan-closer.js';
import { PlanRow } from '../plans/plan.entity.js';
import { RequestCloser } from '../requests/request-closer.js';
import { RequestRow } from '../requests/request.entity.js';
import { readRequest } from '../requests/request.js';

const BATCH = 100;
const IRRELEVANT_KINDS: AuthorityKind[] = ['consent', 'withdrawal'];
const DUE_SOON = `
  SELECT FROM approvals.requests WHERE status = 'pending' AND review_at <= ${SOON}
  UNION ALL SELECT FROM approvals.plans WHERE status = 'pending' AND review_at <= ${SOON}`;

/** Ends the requests and plans that can no longer be approved, so that the agent hears and nobody is asked in vain. */
@Injectable()
export class Sweeper {
  /** For each tenant, the authority position of the last change that could have taken a right away. */
  readonly #changedAt = new Map<string, number>();
  readonly #toReview = new Set<string>();
  readonly #loop: Loop;
  readonly #lookout: Lookout;

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly requestCloser: RequestCloser,
    private readonly planCloser: PlanCloser,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(SECOND / 2, () => this.#sweep());
    this.#lookout = new Lookout(database, lifecycle, DUE_SOON);
    view.onChange(({ change: { kind, version, tenant }, position }) => {
      // A grant's later versions may narrow it.
      if (IRRELEVANT_KINDS.includes(kind) || (kind === 'grant' && version === 1)) return;
      this.#changedAt.set(tenant, position);
      this.#toReview.add(tenant);
    });
  }

  /** Call it after storing a request or a plan: the review that a later change caused may have run too early to see it. */
  reviewIfChangedSince(tenant: string, position: number): void {
    this.#lookout.expect();
    if ((this.#changedAt.get(tenant) ?? -1) <= position) return;
    this.#toReview.add(tenant);
    this.#loop.wake();
  }

  async #sweep(): Promise<void> {
    if (this.#toReview.size === 0 && this.#lookout.isQuiet) return;
    const tenants = [...this.#toReview];
    this.#toReview.clear();
    try {
      const isDue = `status = 'pending' AND (review_at <= now() OR tenant = ANY($1))`;
      const due = await this.database.query<{ id: string; tenant: string }>(
        `SELECT id, tenant FROM approvals.requests WHERE ${isDue}
         UNION ALL SELECT id, tenant FROM approvals.plans WHERE ${isDue}`,
        [tenants],
      );
      // A stale view would take a new request's grant for a forgotten one.
      if (due.length > 0) await this.view.catchUp([...new Set(due.map(({ tenant }) => tenant))]);
      while (due.length > 0) {
        const ids = due.splice(0, BATCH).map(({ id }) => id);
        await this.database.transaction((tx) => this.#review(tx, ids));
      }
    } catch (error) {
      for (const tenant of tenants) this.#toReview.add(tenant);
      throw error;
    }
  }

  async #review(tx: Transaction, ids: string[]): Promise<void> {
    const requests = await tx.lockAll(RequestRow, ids);
    const plans = await tx.lockAll(PlanRow, ids);
    const now = await tx.now();
    for (const row of requests.values())
      await this.requestCloser.closeIfLapsed(tx, readRequest(row, this.keyring), now);
    for (const row of plans.values()) await this.planCloser.closeIfLapsed(tx, row, now);
  }
}
