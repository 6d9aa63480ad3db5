import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { on } from '../../e2e/support/bundle.js';
import { stackDirectory } from '../../support/stack.js';
import { ELEVATION, newKey, SCHEDULE, TASK, TERMS } from '../tenant.js';
import { about, ADMIN, HOURS, list, mark, MONEY, named, posted, route, signed, vote } from './entry.js';

const LIMITS = { calls: 9, spend: [MONEY], rate: { calls: 9, per: '1m' }, rows: 9 };
const IDENTITY = { active: true, permissions: on('order:*') };
const bossVote = (thing) => ({ ...vote(thing), by: 'boss' });
const fullTask = async () => ({
  ...{
    ...TASK,
    key: await newKey(),
    maxDepth: 1,
    audiences: ['shop-api'],
    instance: 'pod-1',
    limits: LIMITS,
  },
  ...{ conditions: { labels: ['pii'], hours: HOURS }, attributes: { ticket: 88 } },
  startsAt: new Date().toISOString(),
});

const revocation = async (t, target) =>
  t.make('POST /v1/revocations', { body: { ...target, reason: t.mark } });
const stop = async (t) => ({ kind: 'owner', id: await t.owner(), reason: t.mark });

function keyholder() {
  const key = JSON.parse(readFileSync(join(stackDirectory(), 'keys/grants.json'), 'utf8'));
  return { key, grant: { id: key.kid } };
}

export const GRANTS = {
  'GET /v1/me': route('person'),
  'GET /v1/users': list(ADMIN),
  'GET /v1/users/:id': about(ADMIN, mark),
  'PUT /v1/users/:id': named(ADMIN, mark, () => ({ ...IDENTITY, roles: ['lead'], kind: 'human' })),
  'DELETE /v1/users/:id/risk': about(ADMIN, (t) => t.owner()),
  'POST /v1/restorations': {
    ...signed(
      'writ.restoration.v1',
      (t) => ({ tenant: t.world.tenant, user: t.mark, reason: 'Locked out.' }),
      {
        holder: keyholder,
      },
    ),
    who: 'keyholder',
  },
  'GET /v1/agents': list(ADMIN),
  'GET /v1/agents/:id': about(ADMIN, mark),
  'PUT /v1/agents/:id': named(ADMIN, mark, () => ({
    ...IDENTITY,
    owner: 'rep',
    delegatesTo: ['clerk'],
    capabilities: ['x'],
  })),
  'DELETE /v1/agents/:id/risk': about(ADMIN, (t) => t.agent()),
  'GET /v1/agents/:id/health': about('person', mark),
  'PUT /v1/agents/:id/health': about(
    'person',
    (t) => t.agent(),
    () => ({ body: { status: 'healthy', validFor: '5m' } }),
  ),
  'GET /v1/groups': list(ADMIN),
  'GET /v1/groups/:address': about(ADMIN, (t) => `${t.mark}@shop.example`),
  'PUT /v1/groups/:address': named(
    ADMIN,
    (t) => `${t.mark}@shop.example`,
    () => ({ members: ['ann@shop.example'], freezable: true }),
  ),

  'POST /v1/tasks': posted('person', fullTask),
  'GET /v1/tasks': list('person'),
  'GET /v1/tasks/:task': about('person', (t) => t.task.grant.task),
  'POST /v1/delegations': signed('writ.delegation.v1', async () => ({
    ...TERMS,
    agent: 'specialist',
    key: await newKey(),
    limits: LIMITS,
    startsAt: new Date().toISOString(),
  })),
  'POST /v1/introspections': signed('writ.introspection.v1', () => ({})),
  'POST /v1/discoveries': signed('writ.discovery.v1', () => ({
    capabilities: ['x'],
    tools: ['orders.get'],
    permissions: on('order:o-1'),
  })),
  'POST /v1/narrowings': signed('writ.narrowing.v1', () => ({ permissions: on('order:*') }), {
    holder: (t) => t.world.task(),
  }),
  'POST /v1/extensions': signed(
    'writ.extension.v1',
    () => ({ permissions: on('order:o-2'), reason: 'To help', validFor: '1h' }),
    { holder: (t) => t.narrowTask() },
  ),
  'GET /v1/extensions': list('person', 'status'),
  'GET /v1/extensions/:id': about('person', (t) => t.extension()),
  'POST /v1/extensions/:id/confirm': about('person', (t) => t.extension(), vote),
  'POST /v1/extensions/:id/reject': about('person', (t) => t.extension(), vote),
  'POST /v1/elevations': posted('person', (t) => ({ ...ELEVATION, task: t.task.grant.task }), {
    elsewhere: 403,
  }),
  'GET /v1/elevations': list('person', 'status', 'agent'),
  'GET /v1/elevations/:id': about('person', (t) => t.elevation()),
  'POST /v1/elevations/:id/approve': about(ADMIN, (t) => t.elevation(), bossVote),
  'POST /v1/elevations/:id/reject': about(ADMIN, (t) => t.elevation(), bossVote),
  'DELETE /v1/elevations/:id': about('person', (t) => t.elevation()),
  'POST /v1/schedules': posted('person', async () => ({
    ...(await fullTask()),
    schedule: { ...SCHEDULE, runs: 3, limits: LIMITS },
  })),
  'GET /v1/schedules': list('person'),
  'GET /v1/schedules/:id': about('person', async (t) => (await t.schedule()).grant),
  'GET /v1/schedules/:id/runs': about(
    'person',
    async (t) => {
      const { grant, workload } = await t.schedule();
      await workload.authority.createRun({ key: await newKey() });
      return grant;
    },
    undefined,
    { filters: ['limit', 'cursor'] },
  ),
  'POST /v1/runs': signed('writ.run.v1', async () => ({ key: await newKey(), instance: 'pod-1' }), {
    holder: (t) => t.schedule(),
  }),

  'POST /v1/revocations': posted(
    'person',
    async (t) => ({ kind: 'grant', id: (await t.world.task()).grant.id, reason: 'Done' }),
    { elsewhere: 404 },
  ),
  'GET /v1/revocations': list('person'),
  'GET /v1/revocations/:id': about('person', async (t) =>
    revocation(t, { kind: 'task', id: (await t.world.task()).grant.task }),
  ),
  'DELETE /v1/revocations/:id': about(ADMIN, (t) => revocation(t, { kind: 'tool', id: 'reviews.get' })),
  'POST /v1/stops': posted('person', stop, { elsewhere: 404 }),
  'GET /v1/stops': list('person'),
  'GET /v1/stops/:id': about('person', async (t) => t.make('POST /v1/stops', { body: await stop(t) })),
};
