import { eventually } from '../support/stack.js';
import { note, on, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql } from './support/inside.js';
import { problem, World } from './support/world.js';

test("a write's arguments raise its risk, and with it what is asked", async () => {
  const world = await World.create(({ tools }) => {
    tools[2].risk = [
      { level: 'high', when: 'size(args.text) > 20' },
      { level: 'critical', when: 'args.text.contains("legal")' },
    ];
  });
  const task = await world.task();
  expect((await world.record(await world.send(task, note('Short')))).decisions[0].risk).toBe('medium');
  expect((await world.propose(task, note('x'.repeat(21)))).display.risk).toBe('high');

  const critical = await world.propose(task, note('legal hold'));
  await expect(critical.approve()).rejects.toMatchObject(problem(401, 'step_up_required'));
  await critical.approve(await world.signIn('rep', { mfa: true }));
  expect((await critical.outcome).status).toBe('succeeded');
  expect(world.shop.received.map(({ body }) => body.text)).toEqual(['Short', 'legal hold']);
});

test("a rule reads the agent's rejections and failures, across tasks, and not another agent's", async () => {
  const when = 'actor.record.rejected + actor.record.failed >= 2';
  const world = await World.create(({ rules }) =>
    rules.push({ id: 'wary', tools: ['notes.add'], when, then: 'require_approval' }),
  );
  const task = await world.task();
  const refused = await world.propose(task, refund());
  await refused.reject();
  await refused.outcome;
  world.shop.respond = (_, response) => json(response, {}, 422);
  expect((await world.send(task, note())).status).toBe('failed');

  world.shop.respond = (_, response) => json(response, { id: 'x-1' });
  expect((await world.propose(await world.task(), note())).requirements).toMatchObject([{ rule: 'wary' }]);
  expect((await world.send(await world.delegate(task), note())).status).toBe('succeeded');

  const unfolded = () =>
    sql('SELECT FROM policy.endings WHERE agent = $1 AND NOT folded', [`${world.tenant} assistant\nrep`]);
  await eventually(async () => (await unfolded()).length === 0);
  expect((await task.workload.preview(note())).decidedBy).toEqual({ layer: 'rule', name: 'wary' });
});

test('a fingerprint can be committed only until its preview expires', async () => {
  const world = await World.create();
  const task = await world.task();
  const { fingerprint, expiresAt } = await task.workload.preview(note());
  expect(Date.parse(expiresAt)).toBeGreaterThan(Date.now());
  await sql(`UPDATE policy.previews SET expires_at = now() WHERE fingerprint = $1`, [fingerprint]);
  await world.expectDenied(world.send(task, { ...note(), fingerprint }), 'preview_expired');

  await task.workload.preview(note());
  expect((await world.send(task, { ...note(), fingerprint })).status).toBe('succeeded');
});

test('a declared path is authorized and sent as the file that it leads to', async () => {
  const world = await World.create(
    ({ tools }) => (tools[0].normalize = { unicode: 'NFC', paths: ['order'] }),
  );
  const permissions = on('order:caf\u00e9/**');
  await Promise.all([world.putUser('rep', { permissions }), world.putAgent('assistant', { permissions })]);
  const task = await world.task({ permissions });
  await world.expectDenied(world.send(task, read('caf\u00e9/../secret')), 'outside_authority');
  await world.send(task, read('/cafe\u0301//a/./b/../c'));
  expect(world.shop.received.map(({ url }) => url)).toEqual(['/v2/orders/caf%C3%A9/a/c']);
});

test('a change is in the trail with its before and after, and is announced without them', async () => {
  const world = await World.create();
  const events = await world.events('changes');
  await eventually(() => events.some(({ data }) => data.kind === 'bundle'));
  await world.admin.putSecret('shop-key', { value: 'a-second-value', destination: 'https://moved.example' });

  const change = await eventually(async () => {
    const changes = await world.admin.changes({ kind: 'secret', id: 'shop-key' }).all();
    return changes.length === 2 && changes[0];
  });
  expect(change).toMatchObject({
    by: 'root',
    action: 'set',
    before: { version: 1 },
    after: { destination: 'https://moved.example' },
  });
  await eventually(() => events.some(({ data }) => data.changeId === change.changeId));
  expect(JSON.stringify(change)).not.toContain('a-second-value');
  expect(JSON.stringify(events)).not.toContain('moved.example');
  expect(
    await (
      await World.create()
    ).admin
      .changes({ from: change.at, to: new Date(Date.parse(change.at) + 1).toISOString() })
      .all(),
  ).toEqual([]);
});
