import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { REFUND_AGENT, TASK, USER } from '../client/billing-tenant.js';
import { cliTenant } from './cli-tenant.js';

let cli;
beforeAll(async () => (cli = await cliTenant()));
afterAll(() => cli.close());

const given = (content) => ({ input: JSON.stringify(content) });

test('a grant is extended, used for discovery, narrowed and introspected', async () => {
  await cli.createTask('grant.json', { maxEffect: 'read' });
  const wanted = given({ maxEffect: 'high_impact', reason: 'Refund\u001b[2J' });
  const { id, fingerprint } = await cli.json('extensions request - --grant grant.json', wanted);
  expect(await cli.ok(`extensions show ${id}`)).toMatch(/Reason \(unverified\) +Refund\\u001b\[2J/);
  expect((await cli.json(`extensions confirm ${id} --fingerprint ${fingerprint}`)).status).toBe('confirmed');

  await cli.ok(`health report ${REFUND_AGENT} healthy --valid-for 10m`);
  expect(await cli.ok('discover --grant grant.json')).toContain(REFUND_AGENT);
  await cli.ok('narrow - --grant grant.json', given({ permissions: [] }));
  expect(await cli.json('introspect --grant grant.json')).toMatchObject({
    maxEffect: 'high_impact',
    tools: [],
  });
});

test('without a fingerprint, an extension is shown, and confirmed only after a yes', async () => {
  await cli.createTask('asking.json', { maxEffect: 'read' });
  const wanted = given({ maxEffect: 'high_impact' });
  const { id, fingerprint } = await cli.json('extensions request - --grant asking.json', wanted);

  const declined = await cli.run(`extensions confirm ${id}`, { input: 'no\n' });
  expect(declined).toMatchObject({ code: 1, stderr: expect.stringContaining(fingerprint) });
  expect((await cli.user.access.extension(id)).status).toBe('pending');

  expect((await cli.json(`extensions confirm ${id}`, { input: 'yes\n' })).status).toBe('confirmed');
  expect((await cli.run(`extensions reject ${id}`, { input: 'yes\n' })).stderr).toContain(
    'This extension is confirmed, and no longer pending.',
  );
});

test('a schedule is created and run', async () => {
  const schedule = { every: '1h', runFor: '5m' };
  const { id } = await cli.json('schedules create - --out schedule.json', given({ ...TASK, schedule }));
  const run = await cli.json('schedules run --grant schedule.json --out run.json');
  expect(await cli.ok(`schedules runs ${id}`)).toContain(run.task);
  expect((await cli.json('send orders.get order=o-731 --grant run.json')).status).toBe('succeeded');
});

test('an elevation is requested and cancelled, and a group is set', async () => {
  const request = { agent: REFUND_AGENT, permissions: TASK.permissions, expiresIn: '1h', reason: 'Incident' };
  const { id } = await cli.json('elevations request -', given(request));
  expect(await cli.ok('elevations list --status pending')).toContain(`${USER} asks to elevate`);
  const admin = { WRIT_TOKEN: await cli.token('kim', ['admin']) };
  expect((await cli.run(`elevations approve ${id}`, { env: admin, input: 'no\n' })).stderr).toMatch(
    /asks to elevate[^]*Type yes to approve this[^]*Nothing was sent/,
  );
  expect((await cli.json(`elevations end ${id}`)).status).toBe('cancelled');
  expect(await cli.json('groups put all@example.com -', given({ members: [] }))).toMatchObject({
    revision: 1,
  });
});
