import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { CATEGORIES, HOUR, NO_RECORD, RISK_LEVELS, toTime } from '#contracts';
import { assess, strictest, unmet } from '#domain';
import {
  aChange,
  aGrant,
  anAgent,
  anIntent,
  aSituation,
  aRequirement,
  aUser,
  aVote,
  derived,
  CONNECTOR,
  may,
  NOW,
  SEEDED,
  uuid,
} from '../../../../test/support/fixtures.js';

const ruling = (world, more = {}) => assess(anIntent(), { ...aSituation(world), ...more });

it('no risk level, record or rule ever lowers the floor', () => {
  const rule = fc.record({
    when: fc.constantFrom('true', 'actor.record.succeeded > 5', 'risk == "low"'),
    then: fc.constant('oblige'),
    obligations: fc.constant({ auditTag: 'trusted' }),
  });
  const risk = fc.array(
    fc.record({ level: fc.constantFrom(...RISK_LEVELS), when: fc.constantFrom('true', 'false') }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...CATEGORIES.slice(2)),
      risk,
      rule,
      fc.nat(),
      (category, risk, rule, succeeded) => {
        const world = {
          tool: { category, risk, money: 'unknown' },
          bundle: { rules: [{ id: 'r', ...rule }] },
        };
        const { verdict, risk: level } = ruling(world, { trackRecord: { ...NO_RECORD, succeeded } });
        expect([verdict, level]).toEqual(['require_approval', expect.stringMatching(/high|critical/)]);
      },
    ),
    SEEDED,
  );
});

it.each([
  ['medium', 'allow', []],
  ['high', 'require_approval', [{ stepUp: false }]],
  ['critical', 'require_approval', [{ stepUp: true, rule: 'risk:critical' }]],
])('a read of %s risk gets %s', (level, verdict, requirements) => {
  const tool = {
    risk: [
      { level, when: 'args.order == "o-1"' },
      { level: 'critical', when: 'args.order == "o-2"' },
    ],
  };
  expect(ruling({ tool })).toMatchObject({ verdict, risk: level, requirements });
});

it('a risk that cannot be evaluated denies', () =>
  expect(ruling({ tool: { risk: [{ level: 'low', when: 'args.missing' }] } }).reason.code).toBe(
    'policy_error',
  ));

it.each([
  ['user', (risk) => ({ users: [aUser({ risk })] })],
  ['agent', (risk) => ({ agents: [anAgent({ risk })] })],
])('a signal about the %s asks for a second factor at medium, and suspends at high', (_, signalled) => {
  expect(ruling(signalled('medium')).verdict).toBe('allow');
  expect(ruling({ ...signalled('medium'), tool: { category: 'write' } }).requirements).toMatchObject([
    { stepUp: true },
  ]);
  expect(ruling(signalled('high')).reason.code).toBe('risk_signalled');
});

it("revoking all of a user's sessions ends the tasks and the votes from before, and no later ones", () => {
  const users = [aUser({ sessionsRevokedAt: toTime(NOW) })];
  const counts = (signIn) => {
    const vote = aVote('alice', signIn);
    const { authority } = aSituation({ users });
    const { verdict } = ruling({ users, grants: [aGrant({ authentication: vote.authentication })] });
    return [verdict, unmet([aRequirement()], [vote], derived().effect, authority).length];
  };
  for (const old of [{ time: toTime(NOW), issuedAt: toTime(NOW + 1) }, { issuedAt: toTime(NOW) }, {}]) {
    expect(counts(old)).toEqual(['deny', 1]);
  }
  expect(counts({ time: toTime(NOW + 1) })).toEqual(['allow', 0]);
});

describe("a grant's terms", () => {
  const marked = {
    tool: { label: 'internal' },
    bundle: { connectors: [{ ...CONNECTOR, region: 'eu', environment: 'test' }] },
  };

  it.each([
    ['labels', 'internal'],
    ['regions', 'eu'],
    ['environments', 'test'],
  ])('hold a call to its %s, which an unmarked tool never meets', (list, value) => {
    const under = (values, world = marked) =>
      ruling({ ...world, grants: [aGrant({ conditions: { [list]: values } })] }).verdict;
    expect([under([value]), under(['other']), under([]), under([value], {})]).toEqual([
      'allow',
      'deny',
      'deny',
      'deny',
    ]);
  });

  it('start when they say', () => {
    const from = (offset) => ruling({ grants: [aGrant({ startsAt: toTime(NOW + offset) })] }).reason.code;
    expect([from(0), from(1)]).toEqual(['allowed', 'grant_not_started']);
  });
});

describe('an elevation', () => {
  function elevated(fields, world = {}) {
    const situation = aSituation({
      agents: [anAgent({ permissions: [{ scopes: ['audits'], resources: ['a:*'] }] })],
      ...world,
    });
    const body = {
      id: uuid(7),
      agent: 'bot',
      epoch: 0,
      permissions: may('order:*'),
      expiresAt: toTime(NOW + HOUR),
      ...fields,
    };
    situation.authority.apply(aChange('elevation', body));
    return assess(anIntent(), situation);
  }

  it('holds until it expires, in its task and epoch, and lifts no user', () => {
    expect(elevated({ task: uuid(1) }).verdict).toBe('allow');
    for (const fields of [{ expiresAt: toTime(NOW) }, { task: uuid(2) }, { epoch: 1 }]) {
      expect(elevated(fields).decidedBy).toEqual({ layer: 'agent', name: 'bot' });
    }
    expect(elevated({}, { users: [aUser({ permissions: [] })] }).decidedBy.layer).toBe('user');
  });

  it('cannot bring together what a separation keeps apart', () => {
    const bundle = { separations: [{ id: 'four-eyes', scopes: ['orders', 'audits'] }] };
    expect(elevated({}, { bundle })).toMatchObject({
      reason: { code: 'duties_conflict' },
      decidedBy: { name: 'four-eyes' },
    });
    expect(ruling({ bundle }).verdict).toBe('allow');
  });
});

it('obligations combine to the strictest', () =>
  expect(
    strictest([
      { redact: ['b'], maxRows: 10, deadline: '90s', auditTag: 'x,y' },
      { redact: ['a', 'b'], maxRows: 0, deadline: '1m', auditTag: 'x' },
      {},
    ]),
  ).toEqual({ redact: ['a', 'b'], maxRows: 0, deadline: '1m', auditTag: 'x,y' }));
