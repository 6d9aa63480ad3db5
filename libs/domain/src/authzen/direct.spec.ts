import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { CATEGORIES, MINUTE, RISK_LEVELS } from '#contracts';
import { digestJson } from '#crypto';
import { argumentsOfQuestion, assess } from '#domain';
import {
  anAuthority,
  anIntent,
  aRevocation,
  aSituation,
  aTool,
  aUser,
  may,
  NOW,
  REFUND,
  SEEDED,
} from '../../../../test/support/fixtures.js';

const ruled = (world) =>
  assess(anIntent(), {
    tenant: 'acme',
    user: 'alice',
    session: 'login-1',
    authority: anAuthority(world),
    now: NOW,
  });
const rule = (then, when = 'true') => ({ bundle: { rules: [{ id: 'r', then, when }] } });

it.each([
  ['allowed', 'intersection', { tool: REFUND }],
  ['allowed', 'intersection', rule('deny', 'has(actor.id) || has(task.id)')],
  ['principal_inactive', 'standing', { users: [] }],
  [
    'principal_inactive',
    'standing',
    { users: [aUser({ kind: 'service', owner: 'bo' }), aUser({ id: 'bo', active: false })] },
  ],
  ['risk_signalled', 'standing', { users: [aUser({ risk: 'high' })] }],
  ['revoked', 'standing', { revocations: [aRevocation('session', 'login-1')] }],
  ['revoked', 'tool', { revocations: [aRevocation('connector', 'shop')] }],
  ['outside_authority', 'user', { users: [aUser({ permissions: may('order:o-2') })] }],
  ['denied_by_rule', 'rule', rule('deny')],
  ['policy_error', 'rule', rule('deny', 'actor.depth > 0')],
  ['approval_required', 'rule', rule('require_approval')],
  ['approval_required', 'risk', { tool: { risk: [{ level: 'critical' }] } }],
  ['approval_required', 'risk', { tool: REFUND, users: [aUser({ risk: 'medium' })] }],
])('a person who acts directly gets %s from the layer %s (%#)', (code, layer, world) => {
  expect(ruled(world)).toMatchObject({ reason: { code }, decidedBy: { layer } });
});

const service = (...owners) => ({ users: [aUser({ kind: 'service', owner: 'bo' }), ...owners] });

it.each([
  ['The user alice is not registered. Ask an administrator.', { users: [] }],
  ['The user alice is disabled. Ask an administrator.', { users: [aUser({ active: false })] }],
  ['The owner of alice is disabled. Ask an administrator.', service(aUser({ id: 'bo', active: false }))],
  ['The login session was revoked. Sign in again.', { revocations: [aRevocation('session', 'login-1')] }],
  [
    'The identity provider reports a high risk for the user alice. Ask an administrator.',
    { users: [aUser({ risk: 'high' })] },
  ],
  [
    'The user alice does not hold orders on order:o-1. An approval cannot add this right.',
    { users: [aUser({ permissions: [] })] },
  ],
])('a person is told: %s', (message, world) => expect(ruled(world).reason.message).toBe(message));

it.each([
  [
    'unknown_tool',
    'tool',
    'There is no tool orders.call. Check its name against the bundle.',
    { name: 'other' },
  ],
  [
    'invalid_arguments',
    'tool',
    "arguments.order: is not in the tool's schema. Correct the call.",
    { arguments: {} },
  ],
  [
    'policy_error',
    'tool',
    'The definition of orders.call cannot be applied (RangeError). Tell a policy administrator.',
    { arguments: { $ref: '#' } },
  ],
  [
    'policy_error',
    'risk',
    expect.stringContaining('The low risk of orders.call'),
    { risk: [{ level: 'low', when: '1' }] },
  ],
])('a person gets %s from the layer %s for a fault of the call or its tool', (code, layer, message, tool) => {
  expect(ruled({ tool })).toMatchObject({
    reason: { code, message },
    decidedBy: { layer, name: 'orders.call' },
  });
});

it.each([service(), service(aUser({ id: 'bo' })), { users: [aUser({ risk: 'medium' })] }])(
  'a direct read is allowed, and charged to nothing (%#)',
  (world) => {
    const { effect, fingerprint, ...ruling } = ruled(world);
    expect(fingerprint).toBe(digestJson(effect));
    expect(ruling).toEqual({
      ...{
        verdict: 'allow',
        reason: { code: 'allowed', message: 'The call is within authority.' },
        decidedBy: { layer: 'intersection' },
      },
      ...{ risk: 'low', requirements: [], obligations: {}, charges: [] },
    });
  },
);

it('a person is asked for a second factor for each kind of risk', () => {
  const asked = { count: 1, stepUp: true, wait: 15 * MINUTE };
  expect(
    ruled({ tool: { category: 'write', risk: [{ level: 'critical' }] }, users: [aUser({ risk: 'medium' })] }),
  ).toMatchObject({
    verdict: 'require_approval',
    reason: {
      message:
        'A call of critical risk needs approval with a second factor. The identity provider reports a raised risk, so this needs approval with a second factor.',
    },
    requirements: [
      { rule: 'risk:critical', ...asked },
      { rule: 'risk:signal', ...asked },
    ],
  });
});

it("a rule reads a person's call and its risk", () => {
  expect(
    ruled(rule('deny', 'principal.id == "alice" && args.order == "o-1" && risk == "low"')).reason.code,
  ).toBe('denied_by_rule');
});

it('a user is answered as an agent with all of their authority is, but for the floor and a high risk', () => {
  const risk = fc.constantFrom(undefined, 'medium', 'high');
  const rarely = fc.constantFrom(false, false, false, true);
  const worlds = fc
    .record({
      category: fc.constantFrom(...CATEGORIES),
      level: fc.constantFrom(...RISK_LEVELS),
      broken: fc.constantFrom({}, {}, {}, {}, { name: 'other' }, { arguments: { $ref: '#' } }),
      risk,
      isDisabled: rarely,
      isOwnerDisabled: rarely,
      resource: fc.constantFrom('order:**', 'order:o-1', 'order:o-2'),
      revoked: fc.constantFrom([], [], [], [['session', 'login-1']], [['tool', 'orders.call']]),
      rules: fc.subarray([
        { id: 'deny', then: 'deny', when: 'risk == "medium"' },
        { id: 'ask', then: 'require_approval', when: 'principal.risk == "medium"' },
        { id: 'tag', then: 'oblige', when: 'true', obligations: { auditTag: 'seen' } },
      ]),
      calls: fc.constantFrom(0, 5, 5),
    })
    .map((given) => ({
      tool: { category: given.category, risk: [{ level: given.level }], ...given.broken },
      bundle: { rules: given.rules, limits: [{ id: 'daily', each: 'user', per: '1d', calls: given.calls }] },
      users: [
        aUser({
          ...{ kind: 'service', owner: 'bo', risk: given.risk },
          ...{ active: !given.isDisabled, permissions: may(given.resource) },
        }),
        aUser({ id: 'bo', active: !given.isOwnerDisabled }),
      ],
      revocations: given.revoked.map(([kind, target]) => aRevocation(kind, target)),
    }));
  // The advice differs: a user has no task to start again.
  const gist = ({ effect, fingerprint, reason, ...ruling }) => ({
    ...ruling,
    reason: {
      ...reason,
      message: reason.message.replace(/ (Sign in again|Ask the user to start a new task)\.$/, ''),
    },
  });
  const layers = new Set();
  fc.assert(
    fc.property(worlds, (world) => {
      const agent = gist(assess(anIntent(), aSituation(world)));
      const isOnlyForAgents = agent.requirements.some(({ rule }) => rule === undefined);
      const reason = { code: 'allowed', message: 'The call is within authority.' };
      const allowed = { verdict: 'allow', reason, decidedBy: { layer: 'intersection' }, requirements: [] };
      expect(gist(ruled(world))).toEqual(isOnlyForAgents ? { ...agent, ...allowed } : agent);
      layers.add(agent.decidedBy.layer);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
  expect(layers).toEqual(
    new Set(['standing', 'tool', 'user', 'rule', 'limit', 'risk', 'floor', 'intersection']),
  );
});

describe("a question's arguments", () => {
  const argumentsOf = (resource, tool = {}, properties = {}) =>
    argumentsOfQuestion(aTool(tool), {
      action: { name: 'orders.call', properties },
      resource: { type: 'order', id: '7', ...resource },
    });

  it('come from the id and the properties that the tool names', () => {
    expect(argumentsOf({ properties: { colour: 'red' } }, {}, { note: 'a' })).toEqual({
      order: '7',
      note: 'a',
    });
    expect(
      argumentsOf({}, { resources: [], arguments: { properties: { id: { type: 'integer' } } } }),
    ).toEqual({ id: 7 });
  });

  it('cannot be about two things at once', () => {
    expect(() => argumentsOf({ properties: { order: '8' } })).toThrow('is given twice');
    expect(() => argumentsOf({ type: 'invoice' })).toThrow('acts on order');
  });
});
