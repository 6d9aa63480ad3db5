import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { ApprovalStatus } from '#contracts';
import type { Transaction } from '#database';
import { isUnchanged, isReason, liveChainOf, type Authority } from '#domain';
import { Events } from '#service';
import { ExposureCopies } from '#stage';
import { Deliveries } from '../channels/deliveries.js';
import { forTrail } from '../consents/for-trail.js';
import { releaseQuota } from '../prompts/prompt-quota.js';
import { planNotice, planItemOf } from './plan-item.js';
import { PlanRow } from './plan.entity.js';

/** Why the plan would answer for no call, even if it were approved now. */
function faultOf({ terms }: PlanRow, authority: Authority, now: number): string | undefined {
  const grant = authority.grant(terms.grant);
  if (!grant) return 'Its grant is gone.';
  const chain = liveChainOf(grant, authority, now);
  if (isReason(chain)) return chain.message;
  const changed = terms.tools.find((tool) => !isUnchanged(terms, tool, authority));
  return changed && `The tool ${changed.name} or its destination has changed.`;
}

/** The one way out of `pending` for a plan. The caller holds the row's lock. */
@Injectable()
export class PlanCloser {
  constructor(
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly exposures: ExposureCopies,
    private readonly deliveries: Deliveries,
  ) {}

  /** The audit trail gets the plan as it was shown. It is never erased, so its bounds and words to and from the agent are left out. */
  async close(
    tx: Transaction,
    row: PlanRow,
    status: Exclude<ApprovalStatus, 'pending'>,
    now: number,
    why?: string,
  ): Promise<void> {
    const { tenant, id, vote } = row;
    row.status = status;
    await tx.writeAll(PlanRow, [row], 'replace');
    await releaseQuota(tx, id);
    await this.deliveries.enqueue(tx, [planNotice(row, this.view.of(tenant), now)]);
    const kept = structuredClone(row);
    delete kept.terms.unverified;
    delete kept.vote?.feedback;
    const { terms, display, ...item } = planItemOf(kept, await this.exposures.of(row.task, tx));
    const after = {
      ...item,
      terms: forTrail(terms),
      display: { ...display, limits: undefined },
      fingerprint: undefined,
      why,
    };
    tx.emit(
      this.events.change({ tenant, by: vote?.user ?? 'writ', kind: 'plan', id, action: status, after }),
    );
  }

  /** Ends a pending plan that can no longer be approved, and says why. */
  async closeIfLapsed(tx: Transaction, row: PlanRow, now: number): Promise<string | undefined> {
    if (row.status !== 'pending') return undefined;
    const isLate = now >= row.expiresAt.getTime();
    const why = isLate ? 'Nobody approved it in time.' : faultOf(row, this.view.of(row.tenant), now);
    if (why !== undefined) await this.close(tx, row, isLate ? 'expired' : 'cancelled', now, why);
    return why;
  }
}
