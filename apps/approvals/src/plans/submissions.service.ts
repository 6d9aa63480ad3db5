import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AuthorityView, receiveRepeatable } from '#authority-log';
import { PlanRequest, Problem, type PlanProgress } from '#contracts';
import { digestJson } from '#crypto';
import { Database } from '#database';
import { floorWaitOf, isReason, liveChainOf } from '#domain';
import { Events, type SignedBytes } from '#service';
import { Deliveries } from '../channels/deliveries.js';
import { findConsentItem } from '../consents/consent-item.js';
import { forTrail } from '../consents/for-trail.js';
import { countersFor, PromptBacklog, PromptQuota } from '../prompts/prompt-quota.js';
import { Sweeper } from '../prompts/sweeper.js';
import { planNotice, progressOf } from './plan-item.js';
import { termsOf } from './plan-terms.js';
import { PlanRow } from './plan.entity.js';

/** A workload's side of plans. */
@Injectable()
export class SubmissionsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly sweeper: Sweeper,
    private readonly backlog: PromptBacklog,
    private readonly deliveries: Deliveries,
  ) {}

  /** A repeat asks nobody again, and gets the plan as it is now. */
  async propose(bytes: SignedBytes): Promise<PlanProgress> {
    const { grant, request, meter } = await receiveRepeatable(bytes, PlanRequest, this.view);
    const { tenant, principal, task, actor } = grant;
    const authority = this.view.of(tenant);
    const position = this.view.positionOf(tenant);
    const chain = liveChainOf(grant, authority, Date.now());
    if (isReason(chain)) throw new Problem('plan_refused', chain.message);
    if (grant.schedule)
      throw new Problem('plan_refused', 'A schedule calls nothing itself: propose the plan in a run.');
    const submission = digestJson(request.data);
    const counters = countersFor(grant, [{}], authority);

    const progress = await this.database.transaction(async (tx) => {
      await tx.lock(counters.map(({ key }) => key));
      const earlier = await tx.manager.findOneBy(PlanRow, { task, requestId: request.id });
      if (earlier) {
        if (earlier.submission !== submission)
          throw new Problem(
            'request_id_conflict',
            'This request id was used for another plan. Use a new one.',
          );
        return progressOf(earlier, await findConsentItem(tx, earlier.id, authority));
      }

      meter();
      const id = randomUUID();
      const now = await tx.now();
      const terms = termsOf(request.data, chain, authority, now);
      const row: PlanRow = {
        id,
        tenant,
        principal,
        task,
        requestId: request.id,
        submission,
        status: 'pending',
        terms,
        vote: null,
        createdAt: new Date(now),
        expiresAt: new Date(Math.min(now + floorWaitOf(authority), Date.parse(terms.validUntil))),
      };
      const quota = await PromptQuota.load(tx, this.backlog, [{ tenant, counters }], now);
      const excess = quota.take(row, counters);
      if (excess !== undefined) throw new Problem('limit_exceeded', excess);
      await quota.save();
      await tx.writeAll(PlanRow, [row]);
      await this.deliveries.enqueue(tx, [planNotice(row, authority, now)]);
      // The trail is neither redacted nor erased, so the agent's own words stay out of it.
      const after = { ...forTrail(terms), unverified: undefined };
      tx.emit(this.events.change({ tenant, by: actor, kind: 'plan', id, action: 'proposed', after }));
      return progressOf(row);
    });
    this.sweeper.reviewIfChangedSince(tenant, position);
    return progress;
  }
}
