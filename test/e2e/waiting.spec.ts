import { eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { addRule, CHANGES, delegatedRefund } from './support/changes.js';
import { problem, World } from './support/world.js';

describe('while an approval waits', () => {
  test.each(CHANGES)('%s: %s', async (_, code, change) => {
    const { world, task, held } = await delegatedRefund();
    await change(world, task);
    await expect(held.approve()).rejects.toMatchObject({
      code: expect.stringMatching(/not_pending|forbidden/),
    });
    await world.expectDenied(held.outcome, code);
  });

  test('a rule comes to ask for a stronger approval: approval_insufficient', async () => {
    const { world, held } = await delegatedRefund();
    await addRule(world, { then: 'require_approval', approval: { role: 'finance' } });
    await held.approve();
    await world.expectDenied(held.outcome, 'approval_insufficient');
  });

  test('a change to another tool does not disturb it', async () => {
    const { world, held } = await delegatedRefund();
    await world.apply(({ tools }) => (tools[0].description = 'Reads an order.'));
    await held.approve();
    expect((await held.outcome).status).toBe('succeeded');
  });

  test('its time runs out: approval_expired', async () => {
    const world = await World.create();
    const events = await world.events('approvals');
    await addRule(world, { then: 'require_approval', approval: { expiresIn: '1s' } });
    const { record } = await world.expectDenied(world.send(await world.task(), note()), 'approval_expired');
    await expect(
      world.rep.approve(record.approval.id, { fingerprint: record.fingerprint }),
    ).rejects.toMatchObject(problem(409, 'approval_expired'));
    await eventually(() => expect(events.map(({ type }) => type)).toContain('writ.approval.expired.v1'));
  });

  test('its grant runs out: grant_expired', async () => {
    const world = await World.create();
    await world.expectDenied(world.send(await world.task({ expiresIn: '2s' }), refund()), 'grant_expired');
  });
});
