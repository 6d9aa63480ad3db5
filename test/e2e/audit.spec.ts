import { eventually } from '../support/stack.js';
import { on, read, refund } from './support/bundle.js';
import { sql } from './support/inside.js';
import { World } from './support/world.js';

const idsOf = (records) => records.map(({ intentId }) => intentId);

test('each filter finds its record and not the other, and another tenant finds none', async () => {
  const world = await World.create();
  const colleague = await world.task({ permissions: on('order:o-9') }, await world.person('colleague'));
  const other = await world.record(await world.send(colleague, read('o-2')));
  const task = await world.task();
  const child = await world.delegate(task);
  const traceId = 'ab'.repeat(16);
  const intent = child.workload.sign(refund(), {
    id: 'r-1',
    traceparent: `00-${traceId}-${'cd'.repeat(8)}-01`,
  });
  const { intentId, timeline } = await world.record(await world.approved(child, intent));

  const filters = {
    ...{ intentId, traceId, requestId: 'r-1', principal: 'rep', actor: 'specialist', approver: 'rep' },
    ...{ task: task.grant.task, grant: task.grant.id, tool: 'refunds.create', resource: 'order:o-1' },
    ...{ status: 'succeeded', reason: 'completed', externalId: 'ext-1', from: timeline[0].at },
  };
  const stranger = (await World.create()).admin;
  for (const filter of Object.entries(filters)) {
    const query = Object.fromEntries([filter]);
    expect([query, idsOf(await world.admin.auditRecords(query).all())]).toEqual([query, [intentId]]);
    expect(await stranger.auditRecords(query).all()).toEqual([]);
  }
  expect(idsOf(await world.admin.auditRecords({ to: timeline[0].at }).all())).toEqual([other.intentId]);
  await expect(stranger.auditRecord(intentId)).rejects.toMatchObject({ status: 404 });
});

test('a record is visible while its intent waits, and grows to be complete', async () => {
  const world = await World.create();
  const held = await world.propose(await world.task(), refund());
  const early = await eventually(() => world.admin.auditRecord(held.intentId));
  expect(early).toMatchObject({ complete: false, outcome: null, approval: null });
  expect(early.timeline.at(-1).state).toBe('awaiting_approval');

  await held.approve();
  expect((await world.record(held)).revision).toBeGreaterThan(early.revision);
});

test('a slow call shows while it is under way, and a filter of one call narrows totals and patterns', async () => {
  const world = await World.create();
  const task = await world.task();
  await world.record(await world.send(task, read()));
  const release = world.shop.hold();
  const reply = world.send(task, task.workload.sign(read(), { id: 'slow' }));
  const slow = { requestId: 'slow', resource: 'order:*' };
  const { intentId } = await eventually(async () => (await world.admin.auditRecords(slow).all())[0] ?? false);
  release();
  await world.record(await reply);

  expect(await sql('SELECT FROM audit.drafts WHERE id = $1', [intentId])).toEqual([]);
  for (const filter of [slow, { intentId }])
    expect((await world.admin.reports.totals(filter)).items).toMatchObject([{ succeeded: { calls: 1 } }]);
  expect(await world.admin.auditRecords({ intentId: 'none' }).all()).toEqual([]);
});

test('only auditor-sensitive sees argument values', async () => {
  const world = await World.create();
  const reply = await world.approved(await world.task(), refund('77.77', { text: 'Card ends 4242' }));
  expect(JSON.stringify(await world.record(reply))).toMatch(/77\.77.*Card ends/);

  const auditor = await world.signIn('auditor', { roles: ['auditor'] });
  const seen = [await auditor.auditRecord(reply.intentId), ...(await auditor.auditRecords().all())];
  expect(seen).toMatchObject([{ redacted: true }, { redacted: true }]);
  expect(JSON.stringify(seen)).not.toMatch(/"77\.77|AUD 77|Card ends/);
});

test('25 records that share a timestamp each appear once in pages of 10', async () => {
  const world = await World.create();
  const task = await world.task();
  const records = await Promise.all(
    Array.from({ length: 25 }, async () => world.record(await world.send(task, read()))),
  );
  await sql('UPDATE ledger.records SET decided_at = now() WHERE tenant = $1', [world.tenant]);

  const listing = world.admin.auditRecords({ limit: 10 });
  expect((await listing.page()).items).toHaveLength(10);
  expect(idsOf(await listing.all()).sort()).toEqual(idsOf(records).sort());
});
