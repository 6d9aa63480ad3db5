import { message, on, reviews } from './support/bundle.js';
import { at, mailroom } from './support/mailroom.js';

test('a send goes to the members, never to the group, and each must be within authority', async () => {
  const { world, group, task } = await mailroom();
  expect((await world.approved(task, message([at('Team')]))).status).toBe('succeeded');
  expect(world.shop.received[0].body.to).toEqual([at('lead'), at('first')]);

  await group('desk', [at('first'), 'guest@elsewhere.example']);
  const internal = await world.task({ permissions: on('order:*', 'recipient:shop.example/*') });
  const { reason } = await world.expectDenied(
    world.send(internal, message([at('team')])),
    'outside_authority',
    1,
  );
  expect(reason.message).toContain(`every member of the group ${at('team')} (3 recipients)`);
});

test('a nested group gains a member while the approval waits: recipients_changed', async () => {
  const { world, group, task } = await mailroom();
  const held = await world.propose(task, message([at('team')]));
  await group('desk', [at('first'), 'spy@elsewhere.example']);
  await expect(held.approve()).rejects.toMatchObject({ status: 409 });
  await world.expectDenied(held.outcome, 'recipients_changed');
});

test('a group that cannot be frozen gets nothing once the task has met non-public data', async () => {
  const { world, group, task } = await mailroom();
  await group('desk', [at('first')], { freezable: false });
  expect((await world.approved(task, message([at('team')]))).status).toBe('succeeded');
  await world.send(task, reviews());
  await world.expectDenied(world.send(task, message([at('team')])), 'group_not_freezable', 2);
});

test('under external_or_exposed, an internal send needs nobody, and rules can read the recipients', async () => {
  const { world, task } = await mailroom((bundle) => {
    bundle.floor = { send: 'external_or_exposed' };
    bundle.rules.push({
      id: 'rivals',
      when: 'recipients.exists(r, r.external && r.domain == "rival.example")',
      then: 'deny',
    });
  });
  expect((await world.send(task, message([at('team')]))).status).toBe('succeeded');
  await world.expectDenied(world.send(task, message([at('team'), 'a@RIVAL.example'])), 'denied_by_rule', 1);
  expect((await world.propose(task, message(['a@elsewhere.example']))).display.why).toEqual([
    expect.stringContaining('external'),
  ]);
});
