import { z } from 'zod';
import * as c from '#contracts';
import { act, create, list, read, signed, write, type Operations, type Who } from '../operation.js';

const ADMIN: Who = ['admin'];

export const GRANTS: Operations = {
  'GET /v1/me': read('person', 'What Writ reads from the access token', c.Me),
  'GET /v1/users': list(ADMIN, 'List users', c.User),
  'GET /v1/users/{id}': read(ADMIN, 'Read a user', c.User),
  'PUT /v1/users/{id}': write(ADMIN, 'Set a user', c.UserRequest, c.reviewed(c.User)),
  'DELETE /v1/users/{id}/risk': act(ADMIN, "Clear a user's risk signal", c.User),
  'POST /v1/restorations': {
    ...signed("Enable a tenant's last administrator", 'restoration', c.RestorationRequest, c.User),
    who: 'keyholder',
  },
  'GET /v1/agents': list(ADMIN, 'List agents', c.Agent),
  'GET /v1/agents/{id}': read(ADMIN, 'Read an agent', c.Agent),
  'PUT /v1/agents/{id}': write(ADMIN, 'Set an agent', c.AgentRequest, c.reviewed(c.Agent)),
  'DELETE /v1/agents/{id}/risk': act(ADMIN, "Clear an agent's risk signal", c.Agent),
  'GET /v1/agents/{id}/health': read('person', "Read an agent's health", c.AgentHealth),
  'PUT /v1/agents/{id}/health': write('person', "Report an agent's health", c.HealthReport, c.AgentHealth),
  'GET /v1/groups': list(ADMIN, 'List recipient groups', c.Group),
  'GET /v1/groups/{address}': read(ADMIN, 'Read a recipient group', c.Group),
  'PUT /v1/groups/{address}': write(ADMIN, 'Set a recipient group', c.GroupRequest, c.Group),

  'POST /v1/tasks': create('person', 'Start a task', c.TaskRequest, c.reviewed(c.Grant)),
  'GET /v1/tasks': list('person', 'List tasks', c.Grant),
  'GET /v1/tasks/{task}': read('person', "Read a task's grants", z.object({ grants: z.array(c.Grant) })),
  'POST /v1/delegations': signed('Delegate', 'delegation', c.DelegationRequest, c.Grant, 201),
  'POST /v1/narrowings': signed('Narrow the signing grant', 'narrowing', c.NarrowingRequest, c.Grant),
  'POST /v1/introspections': signed(
    'Learn what the grant allows now',
    'introspection',
    z.strictObject({}),
    c.Introspection,
  ),
  'POST /v1/discoveries': signed(
    'Find agents to delegate to',
    'discovery',
    c.DiscoveryRequest,
    c.pageOf(c.DiscoveredAgent),
  ),
  'POST /v1/schedules': create('person', 'Create a schedule', c.ScheduleRequest, c.reviewed(c.Grant)),
  'GET /v1/schedules': list('person', 'List schedules', c.Grant),
  'GET /v1/schedules/{id}': read('person', 'Read a schedule', c.Grant),
  'GET /v1/schedules/{id}/runs': list('person', "List a schedule's runs", c.Grant),
  'POST /v1/runs': signed('Start a run of the signing schedule', 'run', c.RunRequest, c.Grant, 201),

  'POST /v1/extensions': signed('Ask the user for more', 'extension', c.ExtensionRequest, c.Extension, 201),
  'GET /v1/extensions': list('person', 'List extensions', c.Extension, c.ExtensionQuery),
  'GET /v1/extensions/{id}': read('person', 'Read an extension', c.Extension),
  'POST /v1/extensions/{id}/confirm': write('person', 'Confirm an extension', c.VoteRequest, c.Extension),
  'POST /v1/extensions/{id}/reject': write('person', 'Reject an extension', c.VoteRequest, c.Extension),
  'POST /v1/elevations': create(
    'person',
    'Ask to elevate an agent',
    c.ElevationRequest,
    c.reviewed(c.ElevationItem),
  ),
  'GET /v1/elevations': list('person', 'List elevations', c.ElevationItem, c.ElevationQuery),
  'GET /v1/elevations/{id}': read('person', 'Read an elevation', c.ElevationItem),
  'POST /v1/elevations/{id}/approve': write(ADMIN, 'Approve an elevation', c.VoteRequest, c.ElevationItem),
  'POST /v1/elevations/{id}/reject': write(ADMIN, 'Reject an elevation', c.VoteRequest, c.ElevationItem),
  'DELETE /v1/elevations/{id}': act('person', 'End an elevation', c.ElevationItem),

  'POST /v1/revocations': create('person', 'Revoke', c.RevocationRequest, c.RevocationStatus),
  'GET /v1/revocations': list('person', 'List revocations', c.RevocationStatus),
  'GET /v1/revocations/{id}': read(
    'person',
    'Read a revocation, with what was in flight',
    c.RevocationStatus,
  ),
  'DELETE /v1/revocations/{id}': act(ADMIN, "Lift a tool's or a connector's revocation", c.RevocationStatus),
  'POST /v1/stops': create('person', 'Stop agents in bulk', c.StopRequest, c.StopStatus),
  'GET /v1/stops': list('person', 'List bulk stops', c.StopStatus),
  'GET /v1/stops/{id}': read('person', 'Read a bulk stop', c.StopStatus),
};
