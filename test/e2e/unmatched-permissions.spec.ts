import { writ } from '../support/stack.js';
import { on } from './support/bundle.js';
import { problem, World } from './support/world.js';

const may = (scope, resource) => [{ scopes: [scope], resources: [resource] }];

/** Each way for a person to give permissions. */
async function doorsOf(world) {
  const token = await world.token('root', { roles: ['admin'] });
  const { body: team } = await world.http('POST', '/scim/v2/Groups', {
    token,
    body: { displayName: 'Sales' },
  });
  const terms = { agent: 'assistant', expiresIn: '1h' };
  const task = { ...terms, integration: 'helpdesk', purpose: 'Check', maxEffect: 'read' };
  return [
    (permissions) => world.putAgent('new', { permissions }),
    (permissions) => world.putUser('new', { permissions }),
    (permissions) => world.admin.directory.putTeam(team.id, { permissions }),
    (permissions) => world.rep.access.requestElevation({ ...terms, permissions, reason: 'Incident' }),
    async (permissions) => (await world.task({ permissions })).grant,
    (permissions) => world.rep.mcp.startTask({ ...task, permissions }),
    async (permissions) =>
      (
        await world.rep.access.startSchedule({
          ...task,
          permissions,
          schedule: { every: '1h', runFor: '1m' },
        })
      ).grant,
  ];
}

test('what can never match is refused with its right spelling, and what matches nothing yet is named', async () => {
  const world = await World.create();
  for (const give of await doorsOf(world)) {
    await expect(give(may('orders:*', 'order:*'))).rejects.toMatchObject(
      problem(400, 'invalid_request', 'orders:get'),
    );
    await expect(give(may('orders:get', 'order:eu*'))).rejects.toMatchObject(
      problem(400, 'invalid_request', 'order:*'),
    );
    expect((await give(may('orders:gte', 'ordre:*'))).unmatched).toEqual([
      expect.stringContaining('orders:gte'),
      expect.stringContaining('ordre:*'),
    ]);
    expect((await give(on('order:*'))).unmatched).toBeUndefined();
  }

  const consent = { agent: 'assistant', tools: ['orders.get'], resources: ['ordre:*'], expiresIn: '1h' };
  expect((await world.rep.consents.give(consent)).unmatched).toEqual([expect.stringContaining('ordre:*')]);

  const task = await world.task();
  const starred = problem(400, 'invalid_request', 'order:*');
  await expect(world.delegate(task, { permissions: on('order:eu*') })).rejects.toMatchObject(starred);
  await expect(task.workload.authority.narrow(on('order:eu*'))).rejects.toMatchObject(starred);
});

test('the CLI prints an unknown owner and delegate, and an agent can be disabled whatever it holds', async () => {
  const world = await World.create();
  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('root', { roles: ['admin'] }) };
  const agent = {
    active: false,
    owner: 'rpe',
    delegatesTo: ['clrek'],
    permissions: may('orders:*', 'order:*'),
  };
  expect(await writ(['agents', 'put', 'new', '-'], { env, input: JSON.stringify(agent) })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Matches nothing yet.*no user rpe\n.*no agent clrek\n.*orders:\*/),
  });
});
