import { expect, it } from '@jest/globals';
import { HOUR, toTime } from '#contracts';
import { aGrant, anAuthority, aRevocation, aUser, uuid } from '../../../../test/support/fixtures.js';
import { LiveGrants } from './live-grants.js';

const grant = aGrant({ expiresAt: toTime(Date.now() + HOUR) });

/** Counts the grant against a cap of one, sweeps, and asks for room for another. */
function admitAfterSweep(world) {
  const authority = anAuthority({ ...world, grants: [grant] });
  let sweep;
  const live = new LiveGrants(
    { onChange: () => {}, of: () => authority, grant: (id) => authority.grant(id) },
    { WRIT_MAX_GRANTS_PER_TASK: 10, WRIT_MAX_GRANTS_PER_TENANT: 1 },
    { every: (_interval, step) => (sweep = step) },
  );
  live.admit(grant);
  sweep();
  return () => live.admit(aGrant({ id: uuid(2), task: uuid(2) }));
}

it('a suspended grant keeps its place under the cap, because it may work again', () => {
  expect(admitAfterSweep({ bundle: { integrations: [] } })).toThrow('limit of 1 live grants');
});

it('a revoked grant gives up its place, even while its user is at high risk', () => {
  const world = { users: [aUser({ risk: 'high' })], revocations: [aRevocation('task', grant.task)] };
  expect(admitAfterSweep(world)).not.toThrow();
});
