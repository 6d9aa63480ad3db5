import type { z } from 'zod';
import {
  Agent,
  NewScimToken,
  Provisioning,
  reviewed,
  ScimToken,
  StopStatus,
  Team,
  TeamDetail,
  Transmitter,
  User,
  type PageQuery,
  type Reviewed,
  type ScimTokenRequest,
  type StopRequest,
  type TeamRequest,
  type TransmitterRequest,
} from '#contracts';
import { route, withJson, type Http } from '../transport/http.js';
import type { Listing } from '../transport/listing.js';

/** Teams, risk signals and bulk stops. */
export class DirectoryRoutes {
  constructor(private readonly http: Http) {}

  /** Says what a SCIM group confers. In force for all of its members when this resolves. */
  putTeam(id: string, team: z.input<typeof TeamRequest>): Promise<Reviewed<TeamDetail>> {
    return this.http.call(reviewed(TeamDetail), withJson('PUT', route`/v1/teams/${id}`, team));
  }

  team(id: string): Promise<TeamDetail> {
    return this.http.get(TeamDetail, route`/v1/teams/${id}`);
  }

  teams(paging?: Partial<PageQuery>): Listing<Team> {
    return this.http.list(Team, '/v1/teams', paging);
  }

  putProvisioning(settings: Provisioning): Promise<Provisioning> {
    return this.http.call(Provisioning, withJson('PUT', '/v1/teams/provisioning', settings));
  }

  provisioning(): Promise<Provisioning> {
    return this.http.get(Provisioning, '/v1/teams/provisioning');
  }

  /** The token is in this answer and in no other. */
  createScimToken(request: ScimTokenRequest): Promise<NewScimToken> {
    return this.http.call(NewScimToken, withJson('POST', '/v1/teams/tokens', request));
  }

  scimTokens(paging?: Partial<PageQuery>): Listing<ScimToken> {
    return this.http.list(ScimToken, '/v1/teams/tokens', paging);
  }

  revokeScimToken(id: string): Promise<ScimToken> {
    return this.http.call(ScimToken, { method: 'DELETE', path: route`/v1/teams/tokens/${id}` });
  }

  putTransmitter(id: string, transmitter: TransmitterRequest): Promise<Transmitter> {
    return this.http.call(Transmitter, withJson('PUT', route`/v1/signals/transmitters/${id}`, transmitter));
  }

  transmitter(id: string): Promise<Transmitter> {
    return this.http.get(Transmitter, route`/v1/signals/transmitters/${id}`);
  }

  transmitters(paging?: Partial<PageQuery>): Listing<Transmitter> {
    return this.http.list(Transmitter, '/v1/signals/transmitters', paging);
  }

  deleteTransmitter(id: string): Promise<Transmitter> {
    return this.http.call(Transmitter, { method: 'DELETE', path: route`/v1/signals/transmitters/${id}` });
  }

  clearUserRisk(id: string): Promise<User> {
    return this.http.call(User, { method: 'DELETE', path: route`/v1/users/${id}/risk` });
  }

  clearAgentRisk(id: string): Promise<Agent> {
    return this.http.call(Agent, { method: 'DELETE', path: route`/v1/agents/${id}/risk` });
  }

  /** In force when this resolves. Its list of effects in flight is complete once it is `settled`. */
  stopAgents(request: StopRequest): Promise<StopStatus> {
    return this.http.call(StopStatus, withJson('POST', '/v1/stops', request));
  }

  stop(id: string): Promise<StopStatus> {
    return this.http.get(StopStatus, route`/v1/stops/${id}`);
  }

  stops(paging?: Partial<PageQuery>): Listing<StopStatus> {
    return this.http.list(StopStatus, '/v1/stops', paging);
  }
}
