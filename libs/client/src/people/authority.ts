import type { z } from 'zod';
import type {
  ElevationQuery,
  ElevationRequest,
  ExtensionQuery,
  GroupRequest,
  HealthReport,
  McpTokenRequest,
  Provisioning,
  ScheduleRequest,
  ScimTokenRequest,
  StopRequest,
  TeamRequest,
  TransmitterRequest,
  VoteRequest,
} from '#contracts';
import type { PrivateJwk } from '#crypto';
import { Http } from '../transport/http.js';
import type { Paging } from '../transport/listing.js';
import { withNewKey } from '../workload/workload.js';

export type ScheduleTerms = Omit<z.input<typeof ScheduleRequest>, 'key'>;

export const access = (http: Http) => ({
  /** For a scheduler elsewhere, which has sent its public key. */
  createSchedule: (body: z.input<typeof ScheduleRequest>) => http.call('POST /v1/schedules', { body }),
  /** Creates a schedule for a scheduler in this process, with a new key. */
  startSchedule: (terms: ScheduleTerms) =>
    withNewKey(http.url, (key) => http.call('POST /v1/schedules', { body: { ...terms, key } })),
  schedule: (id: string) => http.call('GET /v1/schedules/{id}', { id }),
  schedules: (query?: Paging) => http.list('GET /v1/schedules', { query }),
  runs: (schedule: string, query?: Paging) =>
    http.list('GET /v1/schedules/{id}/runs', { id: schedule, query }),

  extension: (id: string) => http.call('GET /v1/extensions/{id}', { id }),
  extensions: (query?: Partial<ExtensionQuery>) => http.list('GET /v1/extensions', { query }),
  /** The fingerprint is that of the extension which the user was shown. */
  confirmExtension: (id: string, body: VoteRequest) =>
    http.call('POST /v1/extensions/{id}/confirm', { id, body }),
  rejectExtension: (id: string, body: VoteRequest) =>
    http.call('POST /v1/extensions/{id}/reject', { id, body }),

  requestElevation: (body: ElevationRequest) => http.call('POST /v1/elevations', { body }),
  elevation: (id: string) => http.call('GET /v1/elevations/{id}', { id }),
  elevations: (query?: Partial<ElevationQuery>) => http.list('GET /v1/elevations', { query }),
  approveElevation: (id: string, body: VoteRequest) =>
    http.call('POST /v1/elevations/{id}/approve', { id, body }),
  rejectElevation: (id: string, body: VoteRequest) =>
    http.call('POST /v1/elevations/{id}/reject', { id, body }),
  /** Cancels a request, or revokes an elevation. */
  endElevation: (id: string) => http.call('DELETE /v1/elevations/{id}', { id }),

  reportHealth: (agent: string, body: z.input<typeof HealthReport>) =>
    http.call('PUT /v1/agents/{id}/health', { id: agent, body }),
  health: (agent: string) => http.call('GET /v1/agents/{id}/health', { id: agent }),
});

export const groups = (http: Http) => ({
  put: (address: string, body: z.input<typeof GroupRequest>) =>
    http.call('PUT /v1/groups/{address}', { address, body }),
  get: (address: string) => http.call('GET /v1/groups/{address}', { address }),
  list: (query?: Paging) => http.list('GET /v1/groups', { query }),
});

export const directory = (http: Http) => ({
  /** Says what a SCIM group confers. In force for all of its members when this resolves. */
  putTeam: (id: string, body: z.input<typeof TeamRequest>) => http.call('PUT /v1/teams/{id}', { id, body }),
  team: (id: string) => http.call('GET /v1/teams/{id}', { id }),
  teams: (query?: Paging) => http.list('GET /v1/teams', { query }),

  putProvisioning: (body: Provisioning) => http.call('PUT /v1/teams/provisioning', { body }),
  provisioning: () => http.call('GET /v1/teams/provisioning'),
  /** The token is in this answer and in no other. */
  createScimToken: (body: ScimTokenRequest) => http.call('POST /v1/teams/tokens', { body }),
  scimTokens: (query?: Paging) => http.list('GET /v1/teams/tokens', { query }),
  revokeScimToken: (id: string) => http.call('DELETE /v1/teams/tokens/{id}', { id }),

  putTransmitter: (id: string, body: TransmitterRequest) =>
    http.call('PUT /v1/signals/transmitters/{id}', { id, body }),
  transmitter: (id: string) => http.call('GET /v1/signals/transmitters/{id}', { id }),
  transmitters: (query?: Paging) => http.list('GET /v1/signals/transmitters', { query }),
  deleteTransmitter: (id: string) => http.call('DELETE /v1/signals/transmitters/{id}', { id }),
  clearUserRisk: (id: string) => http.call('DELETE /v1/users/{id}/risk', { id }),
  clearAgentRisk: (id: string) => http.call('DELETE /v1/agents/{id}/risk', { id }),

  /** In force when this resolves. Its list of effects in flight is complete once it is `settled`. */
  stopAgents: (body: StopRequest) => http.call('POST /v1/stops', { body }),
  stop: (id: string) => http.call('GET /v1/stops/{id}', { id }),
  stops: (query?: Paging) => http.list('GET /v1/stops', { query }),
});

export const mcp = (http: Http) => ({
  /** Starts a task whose key only the gateway can read, and gives the first token for it. */
  startTask: (task: NonNullable<z.input<typeof McpTokenRequest>['task']>, validFor?: string) =>
    http.call('POST /v1/mcp-tokens', { body: { task, validFor } }),
});

/** Proof that the caller holds a grant: its private key, or a refresh token for it. */
export type GrantProof = { grant: { id: string; key: PrivateJwk } } | { refreshToken: string };

/** A new token for Writ's MCP server, for a live grant. It needs no sign-in. */
export const requestMcpToken = (url: string, proof: GrantProof, validFor?: string) =>
  new Http(url).call('POST /v1/mcp-tokens', { body: { ...proof, validFor } });
