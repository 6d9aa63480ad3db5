import { expect, it, jest } from '@jest/globals';
import { HOUR, LIMITS, toTime } from '#contracts';
import { aGrant, anAuthority, aRevocation, aUser, uuid } from '../../../../test/support/fixtures.js';
import { LiveGrants } from './live-grants.js';

const expiresAt = toTime(Date.now() + HOUR);
const task = (n) => aGrant({ id: uuid(n), task: uuid(n), expiresAt });
const delegate = (n) => aGrant({ id: uuid(n), task: uuid(1), parent: uuid(1), expiresAt });

/** A replica that starts with these grants in the log and in its table. */
function start(world, { perTask = 1000, perTenant = 1000 }) {
  const authority = anAuthority(world);
  const [steps, grant] = [[], jest.fn((id) => authority.grant(id))];
  let count, listen;
  const live = new LiveGrants(
    { onGrant: (each) => (count = each), onChange: (each) => (listen = each), of: () => authority, grant },
    { WRIT_MAX_GRANTS_PER_TASK: perTask, WRIT_MAX_GRANTS_PER_TENANT: perTenant },
    { every: (_interval, step) => steps.push(step) },
  );
  const claim = ({ tenant, id }) => count({ tenant, id, forgetAt: Date.parse(expiresAt) + LIMITS.retention });
  world.grants.forEach(claim);
  const hear = (body) => {
    authority.apply({ kind: 'grant', id: body.id, version: 1, body });
    claim(body);
    listen({ change: { kind: 'grant', body } });
  };
  const admit = (body) => live.admit({ query: async () => world.grants }, body);
  return { admit, hear, claim, review: steps[0], lookups: grant };
}

it('a suspended grant keeps its place under the cap, because it may work again', async () => {
  const { admit } = start({ bundle: { integrations: [] }, grants: [task(1)] }, { perTenant: 1 });
  await expect(admit(task(2))).rejects.toThrow('limit of 1 live grants');
});

it('a revoked grant gives up its place, even while its user is at high risk', async () => {
  const world = { users: [aUser({ risk: 'high' })], revocations: [aRevocation('task', uuid(1))] };
  await start({ ...world, grants: [task(1)] }, { perTenant: 1 }).admit(task(2));
});

it('a forged record gives up its place', async () => {
  const { admit, claim } = start({ grants: [task(1)] }, { perTenant: 2 });
  claim(task(9));
  await admit(task(2));
});

it('no grant is looked at far from a cap, and a refusal starts a search of them all', async () => {
  const grants = Array.from({ length: 40 }, (_, n) => task(n + 1));
  const world = { grants, revocations: [aRevocation('task', uuid(1))] };
  const roomy = start(world, {});
  await roomy.admit(task(50));
  roomy.review();
  expect(roomy.lookups).not.toHaveBeenCalled();

  const full = start(world, { perTenant: 40 });
  await expect(full.admit(task(50))).rejects.toThrow('The tenant is at its limit');
  for (let slice = 0; slice < 3; slice++) full.review();
  full.lookups.mockClear();
  await full.admit(task(50));
  expect(full.lookups).not.toHaveBeenCalled();
});

it("a task's cap counts what was stored before, what is admitted here, and what other replicas add, once each", async () => {
  const { admit, hear } = start({ grants: [task(1), delegate(2)] }, { perTask: 5, perTenant: 6 });
  await admit(delegate(3));
  for (const n of [3, 4]) hear(delegate(n));
  await admit(delegate(5));
  hear(delegate(5));
  await expect(admit(delegate(6))).rejects.toThrow('This task or schedule is at its limit of 5');
  await admit(task(7));
});
