import { ToolSuspension, type LiftRequest, type SuspensionQuery } from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** Tools that their servers have changed. */
export class SuspensionRoutes {
  constructor(private readonly http: Http) {}

  list(query?: Partial<SuspensionQuery>): Listing<ToolSuspension> {
    return this.http.list(ToolSuspension, '/v1/suspensions', query);
  }

  get(id: string): Promise<ToolSuspension> {
    return this.http.get(ToolSuspension, route`/v1/suspensions/${id}`);
  }

  lift(id: string, request: LiftRequest = {}): Promise<ToolSuspension> {
    return this.http.call(ToolSuspension, withJson('POST', route`/v1/suspensions/${id}/lift`, request));
  }
}
