import { expect, it } from '@jest/globals';
import { MINUTE, toTime } from '#contracts';
import { digestBytes } from '#crypto';
import { assess, staleness } from '#domain';
import { anIntent, aSituation, aUser, NOW } from '../../../test/support/fixtures.js';

const OTHER = digestBytes('other');
const byTool = (name = 'orders.call') => ({ layer: 'tool', name });

it.each([
  [{ tool: 'absent' }, 'There is no tool absent. Check its name against the bundle.', byTool('absent')],
  [
    { arguments: {} },
    'arguments.order: is required, because it names a resource. Correct the call and send it under a new request id.',
    byTool(),
  ],
  [
    { purpose: 'Other' },
    "The intent's purpose is not the task's. Ask the user for a task with that purpose.",
    { layer: 'intent' },
  ],
  [
    { fingerprint: OTHER },
    'This is not the effect that was previewed. Preview it again.',
    { layer: 'intent' },
  ],
])('an intent with %j is told what to do', (fields, message, decidedBy) => {
  expect(assess(anIntent(fields), aSituation())).toMatchObject({
    verdict: 'deny',
    reason: { message },
    decidedBy,
  });
});

it.each([{ tool: 'absent' }, { fingerprint: OTHER }])('a dead grant hears of that before %j', (fields) => {
  expect(assess(anIntent(fields), aSituation({ users: [aUser({ active: false })] })).decidedBy).toEqual({
    layer: 'standing',
  });
});

it('a tool whose connector is gone is unknown', () => {
  expect(assess(anIntent(), aSituation({ tool: { connector: 'gone' } })).reason.code).toBe('unknown_tool');
});

it('a definition that cannot be applied denies, and names only the kind of error', () => {
  expect(assess(anIntent(), aSituation({ tool: { arguments: { $ref: '#' } } }))).toMatchObject({
    reason: {
      code: 'policy_error',
      message: 'The definition of orders.call cannot be applied (RangeError). Tell a policy administrator.',
    },
    decidedBy: byTool(),
  });
});

it.each([
  [-11, 'Its time is over 10 minutes ago. Send it afresh, under a new request id.'],
  [2, "Its time is over a minute ahead. Check the sender's clock, and use a new request id."],
])('an intent dated %d minutes from now is told what to do', (minutes, message) => {
  expect(staleness(toTime(NOW + minutes * MINUTE), NOW).message).toBe(message);
});
