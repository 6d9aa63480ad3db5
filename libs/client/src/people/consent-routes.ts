import type { z } from 'zod';
import {
  ConsentItem,
  PlanItem,
  reviewed,
  Revocation,
  type ConsentQuery,
  type ConsentRequest,
  type PlanQuery,
  type Reviewed,
  type VoteRequest,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** LiveChain consents and plans. */
export class ConsentRoutes {
  constructor(private readonly http: Http) {}

  give(request: z.input<typeof ConsentRequest>): Promise<Reviewed<ConsentItem>> {
    return this.http.call(reviewed(ConsentItem), withJson('POST', '/v1/consents', request));
  }

  get(id: string): Promise<ConsentItem> {
    return this.http.get(ConsentItem, route`/v1/consents/${id}`);
  }

  /** LiveChain consents and approved plans, newest first. */
  list(query?: Partial<ConsentQuery>): Listing<ConsentItem> {
    return this.http.list(ConsentItem, '/v1/consents', query);
  }

  /** In force when this resolves. Shortly after, `revocation(id)` lists the effects that were in flight. */
  withdraw(id: string, reason?: string): Promise<Revocation> {
    return this.http.call(Revocation, {
      method: 'DELETE',
      path: route`/v1/consents/${id}`,
      query: { reason },
    });
  }

  plan(id: string): Promise<PlanItem> {
    return this.http.get(PlanItem, route`/v1/plans/${id}`);
  }

  plans(query?: Partial<PlanQuery>): Listing<PlanItem> {
    return this.http.list(PlanItem, '/v1/plans', query);
  }

  /** The fingerprint is that of the plan which the person was shown. */
  approvePlan(id: string, vote: VoteRequest): Promise<PlanItem> {
    return this.http.call(PlanItem, withJson('POST', route`/v1/plans/${id}/approve`, vote));
  }

  rejectPlan(id: string, vote: VoteRequest): Promise<PlanItem> {
    return this.http.call(PlanItem, withJson('POST', route`/v1/plans/${id}/reject`, vote));
  }

  withdrawPlan(id: string, reason?: string): Promise<Revocation> {
    return this.http.call(Revocation, { method: 'DELETE', path: route`/v1/plans/${id}`, query: { reason } });
  }
}
