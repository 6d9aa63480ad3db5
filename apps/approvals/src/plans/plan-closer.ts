import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { ApprovalStatus } from '#contracts';
import type { Transaction } from '#database';
import { isReason, liveChainOf, type Authority } from '#domain';
import { Events } from '#service';
import { ExposureCopies } from '#stage';
import { stopAsking } from '../asking/askings.js';
import { planItemOf } from './plan-item.js';
import { PlanRow } from './plan.entity.js';

/** Why a yes would now be of no use. */
function faultOf({ terms }: PlanRow, authority: Authority, now: number): string | undefined {
  const grant = authority.grant(terms.grant);
  if (!grant) return 'Its grant is gone.';
  const standing = liveChainOf(grant, authority, now);
  if (isReason(standing)) return standing.message;
  const changed = terms.tools.find(({ name, version }) => authority.catalog.tool(name)?.version !== version);
  return changed && `The tool ${changed.name} or its destination has changed.`;
}

/** The one way out of `pending` for a plan. The caller holds the row's lock. */
@Injectable()
export class PlanCloser {
  constructor(
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly exposures: ExposureCopies,
  ) {}

  /** The trail keeps the plan as it was shown, but for the agent's own words, because it is never erased. */
  async close(
    tx: Transaction,
    row: PlanRow,
    status: Exclude<ApprovalStatus, 'pending'>,
    why?: string,
  ): Promise<void> {
    const { tenant, id, vote } = row;
    row.status = status;
    await tx.writeAll(PlanRow, [row], 'replace');
    await stopAsking(tx, id);
    const kept = structuredClone(row);
    delete kept.terms.unverified;
    const after = { ...planItemOf(kept, await this.exposures.of(row.task, tx)), fingerprint: undefined, why };
    tx.emit(
      this.events.change({ tenant, by: vote?.user ?? 'writ', kind: 'plan', id, action: status, after }),
    );
  }

  /** Ends a pending plan that can no longer be approved, and says why. */
  async closeIfLapsed(tx: Transaction, row: PlanRow, now: number): Promise<string | undefined> {
    if (row.status !== 'pending') return undefined;
    const isLate = now >= row.expiresAt.getTime();
    const why = isLate ? 'Nobody approved it in time.' : faultOf(row, this.view.of(row.tenant), now);
    if (why !== undefined) await this.close(tx, row, isLate ? 'expired' : 'cancelled', why);
    return why;
  }
}
