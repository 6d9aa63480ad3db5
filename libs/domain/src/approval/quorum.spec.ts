import { describe, expect, it } from '@jest/globals';
import { MINUTE, toTime, type Vote } from '#contracts';
import { unmet, waitOf } from '#domain';
import {
  anAuthority,
  aRequirement,
  aRevocation,
  aUser,
  aVote,
  derived,
  may,
  NOW,
} from '../../../../test/support/fixtures.js';

const finance = (id: string, fields = {}) => aUser({ id, roles: ['finance'], ...fields });
const staff = () =>
  anAuthority({
    users: [
      ...['alice', 'bob', 'carol'].map((id) => finance(id)),
      aUser({ id: 'roleless' }),
      finance('risky', { risk: 'high' }),
      finance('disabled', { active: false }),
      finance('restored', { revokedAt: toTime(NOW - MINUTE) }),
      finance('unentitled', { permissions: may('order:other') }),
      finance('cron', { kind: 'service', owner: 'bob' }),
    ],
    revocations: [aRevocation('session', 'stolen')],
  });
const isMet = (fields: object, votes: Vote[], principal = 'alice') =>
  unmet([aRequirement({ ...fields })], votes, { ...derived().effect, principal }, staff()).length === 0;

describe('a quorum', () => {
  it.each([
    ['alice', 'alice', true],
    ['alice', 'bob', false],
    ['cron', 'bob', true],
    ['cron', 'cron', false],
    ['unentitled', 'unentitled', false],
  ])("without a role, for %s's call, counts %s: %s", (principal, voter, expected) => {
    expect(isMet({}, [aVote(voter)], principal)).toBe(expected);
  });

  it.each([
    ['carol', true],
    ...['bob', 'alice', 'roleless', 'disabled', 'risky', 'unentitled', 'cron', 'stranger'].map(
      (id) => [id, false] as const,
    ),
  ])('of two from finance is met by bob and %s: %s', (second, expected) => {
    expect(isMet({ role: 'finance', count: 2 }, [aVote('bob'), aVote(second)])).toBe(expected);
  });

  it.each([
    [{ mfa: true, time: toTime(NOW - 5 * MINUTE) }, true],
    [{ mfa: true, time: toTime(NOW - 5 * MINUTE - 1) }, false],
    [{ mfa: true, time: toTime(NOW + MINUTE) }, true],
    [{ mfa: true, time: toTime(NOW + 2 * MINUTE) }, false],
    [{ mfa: true }, false],
    [{ mfa: false, time: toTime(NOW) }, false],
  ])('with step-up counts %j: %s', (authentication, expected) => {
    expect(isMet({ stepUp: true }, [aVote('alice', authentication)])).toBe(expected);
  });

  it("counts nobody by default for an unknown user's call", () => {
    expect(isMet({}, [aVote('alice')], 'stranger')).toBe(false);
  });

  it('does not count a vote from a revoked login', () => {
    expect(isMet({}, [aVote('alice', { session: 'stolen' })])).toBe(false);
  });

  it('counts a user who was revoked and enabled again only by a later sign-in', () => {
    const from = (time: number) => [aVote('restored', { time: toTime(time) })];
    expect(isMet({ role: 'finance' }, from(NOW - 2 * MINUTE))).toBe(false);
    expect(isMet({ role: 'finance' }, from(NOW))).toBe(true);
  });

  it('needs every requirement met, within the shortest wait', () => {
    const requirements = [aRequirement(), aRequirement({ role: 'finance', wait: MINUTE })];
    expect(unmet(requirements, [aVote('alice')], derived().effect, staff())).toEqual([requirements[1]]);
    expect(waitOf(requirements)).toBe(MINUTE);
    expect(waitOf([])).toBe(0);
  });
});
