import { note, refund } from './support/bundle.js';
import { problem, World } from './support/world.js';

const byFinance = {
  id: 'finance',
  tools: ['refunds.create'],
  then: 'require_approval',
  approval: { role: 'finance' },
};

test("the principal sees a request that is a role's, and can reject it but not approve it", async () => {
  const world = await World.create(({ rules }) =>
    rules.push({ ...byFinance, approval: { role: 'finance', count: 2 } }),
  );
  const finance = await world.person('finance-1', { roles: ['finance'] });
  const held = await world.propose(await world.task(), refund(), finance);
  expect(held.mayApprove).toBe(true);
  await held.approve();

  const seen = { id: held.id, mayApprove: false };
  expect(await world.rep.approvals().all()).toMatchObject([seen]);
  expect(await world.rep.approval(held.id)).toMatchObject(seen);
  expect(await world.rep.inbox.groups().all()).toMatchObject([{ requests: [seen] }]);
  expect(await world.rep.inbox.list({ as: 'approver' }).all()).toEqual([]);
  await expect(held.approve(world.rep)).rejects.toMatchObject(problem(403, 'forbidden'));
  await expect(held.reject(await world.person('colleague'))).rejects.toMatchObject(problem(403, 'forbidden'));

  await held.reject(world.rep);
  const { record } = await world.expectDenied(held.outcome, 'approval_rejected');
  expect(record.approval.rejectedBy.user).toBe('rep');
});

test("one user neither fills a role's queue nor spoils an agent's record for another", async () => {
  const world = await World.create((bundle) => {
    bundle.approvals = { perApprover: { pending: 1 } };
    bundle.rules.push(byFinance, {
      id: 'poor',
      tools: ['notes.add'],
      when: 'actor.record.denied > 0',
      then: 'deny',
    });
  });
  const finance = await world.person('finance-1', { roles: ['finance'] });
  const [flooding, other] = [await world.task(), await world.task({}, await world.person('lee'))];

  await world.propose(flooding, refund(), finance);
  await world.expectDenied(world.send(await world.task(), refund('1')), 'limit_exceeded');
  await world.expectDenied(world.send(flooding, note()), 'denied_by_rule');

  const held = await world.propose(other, refund(), finance);
  await held.approve();
  expect((await held.outcome).status).toBe('succeeded');
  expect((await world.send(other, note())).status).toBe('succeeded');
  expect(world.shop.received).toHaveLength(2);
});
