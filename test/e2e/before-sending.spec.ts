import { describeKafka, eventually } from '../support/stack.js';
import { message, refund } from './support/bundle.js';
import { addRule, CHANGES, delegatedRefund } from './support/changes.js';
import { TERMS, unasked } from './support/consents.js';
import { freeze } from './support/inside.js';
import { at, mailroom } from './support/mailroom.js';
import { newDownstream, World } from './support/world.js';

// Approvals has said yes by then, so only dispatch's revalidation stands in the way.
describeKafka('between the approval and the sending', () => {
  test.each(CHANGES)('%s: %s', async (_, code, change) => {
    const { world, task, held } = await delegatedRefund();
    const thaw = freeze('credentials');
    await held.approve();
    await change(world, task);
    thaw();
    const { record } = await world.expectDenied(held.outcome, code);
    expect(record.decisions.at(-1)).toMatchObject({ by: 'dispatch', verdict: 'deny' });
  });

  test('the approver loses their role: approval_insufficient', async () => {
    const world = await World.create();
    await addRule(world, { then: 'require_approval', approval: { role: 'lead' } });
    const lead = await world.person('lead', { roles: ['lead'] });
    const held = await world.propose(await world.task(), message('a@shop.example'), lead);
    const thaw = freeze('credentials');
    await held.approve();
    await world.putUser('lead');
    thaw();
    await world.expectDenied(held.outcome, 'approval_insufficient');
  });

  test('the connector and its secret move to another host, which gets nothing', async () => {
    const { world, held } = await delegatedRefund();
    const elsewhere = await newDownstream();
    await world.admin.putSecret('moved', { value: 'another-key', destination: elsewhere.url });
    const thaw = freeze('credentials');
    await held.approve();
    await world.apply(({ connectors: [shop] }) =>
      Object.assign(shop, { baseUrl: elsewhere.url, auth: { kind: 'bearer', secret: 'moved' } }),
    );
    thaw();
    await world.expectDenied(held.outcome, 'tool_changed');
    expect(elsewhere.received).toEqual([]);
  });

  test('dispatch finds that a group has gained a member: recipients_changed', async () => {
    const { world, group, task } = await mailroom();
    const held = await world.propose(task, message([at('team')]));
    const thaw = freeze('credentials');
    await held.approve();
    await group('team', [at('lead'), at('desk'), at('newcomer')]);
    thaw();
    await world.expectDenied(held.outcome, 'recipients_changed');
  });
});

test('a withdrawal stops a call that the consent has answered, and only its giver or an admin can make one', async () => {
  const [world, other] = [await World.create(), await World.create()];
  const task = await world.task();
  const { id } = await world.rep.consents.give(TERMS);
  for (const stranger of [await world.person('colleague'), other.rep, other.admin]) {
    expect(await stranger.consents.list().all()).toEqual([]);
    await expect(stranger.consents.withdraw(id)).rejects.toMatchObject({ status: 404 });
  }

  const thaw = freeze('credentials');
  const outcome = unasked(world, task, refund());
  await eventually(async () => (await world.rep.consents.get(id)).spent.calls === 1);
  const revocation = await world.rep.consents.withdraw(id, 'Changed my mind');
  thaw();
  await world.expectDenied(outcome, 'revoked');

  expect(await world.admin.consents.withdraw(id)).toEqual(revocation);
  await eventually(async () =>
    expect(await world.rep.revocation(revocation.id)).toMatchObject({
      kind: 'consent',
      target: id,
      settled: true,
      inFlight: [],
    }),
  );
  await world.propose(task, refund());
  await eventually(async () => {
    const changes = await world.admin.changes({ kind: 'consent', id }).all();
    expect(changes.map(({ action }) => action)).toEqual(['withdrawn', 'given']);
    expect(changes[0].before.spent).toEqual({ calls: 1 });
  });
});
