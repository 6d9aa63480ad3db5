import type { z } from 'zod';
import {
  AgentHealth,
  ElevationItem,
  Extension,
  Grant,
  reviewed,
  type ElevationQuery,
  type ElevationRequest,
  type ExtensionQuery,
  type HealthReport,
  type PageQuery,
  type Reviewed,
  type ScheduleRequest,
  type VoteRequest,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';
import { generateWorkloadKey, Workload, type Handover } from '../workload/workload.js';

export type ScheduleTerms = Omit<z.input<typeof ScheduleRequest>, 'key'>;

/** Extensions, elevations, schedules and agents' health. */
export class AccessRoutes {
  constructor(private readonly http: Http) {}

  /** For a scheduler elsewhere, which has sent its public key. */
  createSchedule(request: z.input<typeof ScheduleRequest>): Promise<Reviewed<Grant>> {
    return this.http.call(reviewed(Grant), withJson('POST', '/v1/schedules', request));
  }

  /** Creates a schedule for a scheduler in this process, with a new key. */
  async startSchedule(terms: ScheduleTerms): Promise<Handover> {
    const { publicKey, privateKey } = await generateWorkloadKey();
    return Workload.receive(
      this.http.url,
      await this.createSchedule({ ...terms, key: publicKey }),
      privateKey,
    );
  }

  schedule(id: string): Promise<Grant> {
    return this.http.get(Grant, route`/v1/schedules/${id}`);
  }

  schedules(paging?: Partial<PageQuery>): Listing<Grant> {
    return this.http.list(Grant, '/v1/schedules', paging);
  }

  runs(schedule: string, paging?: Partial<PageQuery>): Listing<Grant> {
    return this.http.list(Grant, route`/v1/schedules/${schedule}/runs`, paging);
  }

  extension(id: string): Promise<Extension> {
    return this.http.get(Extension, route`/v1/extensions/${id}`);
  }

  extensions(query?: Partial<ExtensionQuery>): Listing<Extension> {
    return this.http.list(Extension, '/v1/extensions', query);
  }

  /** The fingerprint is that of the request as the user was shown it. */
  confirmExtension(id: string, vote: VoteRequest): Promise<Extension> {
    return this.http.call(Extension, withJson('POST', route`/v1/extensions/${id}/confirm`, vote));
  }

  rejectExtension(id: string, vote: VoteRequest): Promise<Extension> {
    return this.http.call(Extension, withJson('POST', route`/v1/extensions/${id}/reject`, vote));
  }

  requestElevation(request: ElevationRequest): Promise<Reviewed<ElevationItem>> {
    return this.http.call(reviewed(ElevationItem), withJson('POST', '/v1/elevations', request));
  }

  elevation(id: string): Promise<ElevationItem> {
    return this.http.get(ElevationItem, route`/v1/elevations/${id}`);
  }

  elevations(query?: Partial<ElevationQuery>): Listing<ElevationItem> {
    return this.http.list(ElevationItem, '/v1/elevations', query);
  }

  approveElevation(id: string, vote: VoteRequest): Promise<ElevationItem> {
    return this.http.call(ElevationItem, withJson('POST', route`/v1/elevations/${id}/approve`, vote));
  }

  rejectElevation(id: string, vote: VoteRequest): Promise<ElevationItem> {
    return this.http.call(ElevationItem, withJson('POST', route`/v1/elevations/${id}/reject`, vote));
  }

  /** Cancels a request, or revokes an elevation. */
  endElevation(id: string): Promise<ElevationItem> {
    return this.http.call(ElevationItem, { method: 'DELETE', path: route`/v1/elevations/${id}` });
  }

  reportHealth(agent: string, report: z.input<typeof HealthReport>): Promise<AgentHealth> {
    return this.http.call(AgentHealth, withJson('PUT', route`/v1/agents/${agent}/health`, report));
  }

  health(agent: string): Promise<AgentHealth> {
    return this.http.get(AgentHealth, route`/v1/agents/${agent}/health`);
  }
}
