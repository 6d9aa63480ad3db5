import { describe, expect, it } from '@jest/globals';
import { MINUTE } from '#contracts';
import { digestJson } from '#crypto';
import { argumentsOfQuestion, assessDirect } from '#domain';
import {
  anAuthority,
  aRevocation,
  aTool,
  aUser,
  may,
  NOW,
  REFUND,
} from '../../../../test/support/fixtures.js';

const ruled = (world) =>
  assessDirect(
    'orders.call',
    { order: 'o-1' },
    { tenant: 'acme', user: 'alice', session: 'login', authority: anAuthority(world), now: NOW },
  );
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
  ['revoked', 'standing', { revocations: [aRevocation('session', 'login')] }],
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
  ['The user alice is unknown or disabled. Ask an administrator.', { users: [aUser({ active: false })] }],
  ['The owner of alice is disabled. Ask an administrator.', service(aUser({ id: 'bo', active: false }))],
  ['The login session was revoked. Sign in again.', { revocations: [aRevocation('session', 'login')] }],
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
    'The definition of orders.call cannot be applied. Tell a policy administrator.',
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
