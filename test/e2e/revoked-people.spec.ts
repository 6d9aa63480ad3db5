import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WritClient } from '#client';
import { ROLES } from '#contracts';
import { Signer } from '#crypto';
import { eventOf, exchange, wireOf, wrongAnswers } from '../routes/request.js';
import { ENTRIES, isForPeople } from '../routes/table.js';
import { eventually, stackDirectory, writ } from '../support/stack.js';
import { transmitterOf } from './support/transmitter.js';
import { problem, World } from './support/world.js';

const roles = [...ROLES];
const ENABLED = { active: true, permissions: [] };
const revoke = (by, kind, id) => by.revoke({ kind, id, reason: 'A test' });

/** The routes for people that do not refuse this token with that status. */
const stillOpen = (world, token, refusal) =>
  wrongAnswers(
    ENTRIES.filter(isForPeople),
    async ({ route, sample }) => {
      // The gateway reads this body before it asks who sent it.
      const content = route === 'POST /v1/mcp-tokens' ? await sample() : {};
      return exchange(world.url, wireOf(route, content, { token }));
    },
    ({ status }) => status === refusal,
  );

test('every route for people refuses a revoked session and a revoked user, and the old token stays dead', async () => {
  const world = await World.create();
  await world.putUser('mallory');
  const [laptop, phone] = await Promise.all(
    ['laptop', 'phone'].map((session) => world.token('mallory', { roles, session })),
  );
  await revoke(world.admin, 'session', 'laptop');
  expect(await stillOpen(world, laptop, 401)).toEqual([]);
  expect(await world.http('GET', '/v1/audit/records', { token: phone })).toMatchObject({ status: 200 });

  await revoke(world.admin, 'user', 'mallory');
  expect(await stillOpen(world, phone, 403)).toEqual([]);
  const newer = await world.signIn('mallory', { roles });
  await expect(newer.putUser('mallory', ENABLED)).rejects.toMatchObject(
    problem(403, 'forbidden', 'disabled'),
  );

  await world.putUser('mallory');
  expect(await world.http('GET', '/v1/audit/records', { token: phone })).toMatchObject({ status: 401 });
  expect(await (await world.signIn('mallory', { roles })).user('mallory')).toMatchObject({ active: true });
});

test('requests that race a revocation do not enable their sender, and nor does a service of theirs', async () => {
  const world = await World.create();
  const mallory = await world.person('mallory', {}, { roles });
  const robot = await world.person('robot', { kind: 'service', owner: 'mallory' }, { roles });
  const putsBack = () => Array.from({ length: 10 }, () => mallory.putUser('mallory', ENABLED));
  await Promise.allSettled([...putsBack(), revoke(world.admin, 'user', 'mallory'), ...putsBack()]);
  await expect(robot.putUser('mallory', ENABLED)).rejects.toMatchObject(problem(403, 'forbidden', 'owner'));
  expect(await world.admin.user('mallory')).toMatchObject({ active: false });
});

test('a SCIM token does not enable its maker, and ends when they are revoked', async () => {
  const world = await World.create();
  const mallory = await world.person('mallory', {}, { roles });
  const { token } = await mallory.directory.createScimToken({ name: 'mine' });
  const scim = (method, path, active) =>
    world.http(method, `/scim/v2/Users${path}`, { token, body: { userName: 'mallory', active } });
  const { body } = await scim('POST', '', false);
  expect(await scim('PUT', `/${body.id}`, true)).toMatchObject({ status: 200 });
  expect(await world.admin.user('mallory')).toMatchObject({ active: false });

  await world.putUser('mallory');
  await revoke(world.admin, 'user', 'mallory');
  expect(await scim('PUT', `/${body.id}`, true)).toMatchObject({ status: 401 });
});

test('nobody lifts their own high risk, by hand or through a transmitter of theirs', async () => {
  const world = await World.create();
  const mallory = await world.person('mallory', {}, { roles });
  const signal = await transmitterOf(world, mallory);
  const now = Math.floor(Date.now() / 1000);
  for (const [level, at] of Object.entries({ HIGH: now - 10, LOW: now }))
    await signal('mallory', 'risk-level-change', { current_level: level, event_timestamp: at });
  await expect(mallory.directory.clearUserRisk('mallory')).rejects.toMatchObject(problem(403, 'forbidden'));
  expect(await world.admin.user('mallory')).toMatchObject({ risk: 'high' });
});

test('an administrator who is no registered user can be revoked, and a mistyped id cannot', async () => {
  const world = await World.create();
  const other = await world.signIn('other', { roles });
  await expect(revoke(other, 'user', 'rooot')).rejects.toMatchObject(
    problem(404, 'not_found', 'active: false'),
  );
  await revoke(other, 'user', 'root');
  await expect(world.putUser('root')).rejects.toMatchObject(problem(403, 'forbidden'));
});

test("an agent's id is no user's, even after it has delegated", async () => {
  const world = await World.create();
  await world.delegate(await world.task());
  await expect(revoke(world.admin, 'user', 'assistant')).rejects.toMatchObject(problem(404, 'not_found'));
});

test('the identity provider can end the sessions of an administrator who is no registered user', async () => {
  const world = await World.create();
  const signal = await transmitterOf(world, world.admin);
  await signal('root', 'session-revoked', { event_timestamp: Math.floor(Date.now() / 1000) });
  await expect(world.putUser('mallory')).rejects.toMatchObject(problem(401, 'unauthenticated'));
});

test("the grants service's key alone restores the last administrator, once for each request, in the trail", async () => {
  const world = await World.create();
  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('root', { roles }) };
  expect(await writ(['revoke', 'user', 'root', '--reason', 'A slip'], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/State +settled/),
  });

  const signedBy = (service, user) => {
    const key = JSON.parse(readFileSync(join(stackDirectory(), `keys/${service}.json`), 'utf8'));
    const data = { tenant: world.tenant, user, reason: 'Locked out' };
    return new Signer(key, key.kid).sign(eventOf('writ.restoration.v1', data));
  };
  expect(await world.post('/v1/restorations', signedBy('policy', 'root'))).toMatchObject({ status: 401 });
  const request = signedBy('grants', 'rep');
  expect(await world.post('/v1/restorations', request)).toMatchObject({ status: 200 });
  expect(await world.post('/v1/restorations', request)).toMatchObject({ status: 409 });

  const who = ['--tenant', world.tenant, '--user', 'root', '--reason', 'Revoked by a slip'];
  expect(await writ(['restore-admin', '--dir', stackDirectory(), ...who])).toMatchObject({ code: 0 });
  const before = new WritClient({ url: world.url, token: env.WRIT_TOKEN });
  await expect(before.user('root')).rejects.toMatchObject(problem(401, 'unauthenticated'));
  const root = await world.signIn('root', { roles });
  await eventually(async () =>
    expect(await root.changes({ id: 'root', action: 'restored' }).all()).toMatchObject([
      { by: expect.stringMatching(/^operator:/), after: { reason: 'Revoked by a slip' } },
    ]),
  );
});
