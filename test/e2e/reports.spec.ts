import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import { eventually } from '../support/stack.js';
import { label, note, on, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { deadLetters, signerOf, sql, tap } from './support/inside.js';
import { problem, World } from './support/world.js';

test('past decisions come out the same after authority has moved on, and a new bundle shows what it would change', async () => {
  const world = await World.create();
  const task = await world.task({ permissions: on('order:o-1', 'order:o-2') });
  const replies = [
    await world.send(task, read('o-2')),
    await world.send(task, read('o-3')),
    await world.approved(task, refund('600')),
  ];
  await task.workload.authority.narrow(on('order:o-1'));
  replies.push(await world.send(task, read('o-2')), await world.send(task, { ...note(), risk: 'low' }));
  await world.putUser('rep', { active: false });
  replies.push(await world.send(task, note()));
  const records = await Promise.all(replies.map((reply) => world.record(reply)));
  expect(records[0].chain[0].permissions).toEqual(on('order:o-1', 'order:o-2'));

  const replay = async (request, by = world.admin) => {
    const differences = [];
    return { ...(await by.reports.replay(request, (each) => differences.push(each))), differences };
  };
  const rulings = records.flatMap(({ decisions }) => decisions).length;
  expect(await replay({})).toEqual({
    same: rulings - 1,
    different: 0,
    notOfAuthority: 1,
    erased: 0,
    differences: [],
  });

  const bundle = {
    ...world.bundle,
    rules: [{ id: 'cap', tools: ['refunds.create'], when: 'money.minor > 50000', then: 'deny' }],
  };
  expect((await replay({ bundle })).differences).toMatchObject([
    {
      intentId: replies[2].intentId,
      was: { verdict: 'require_approval' },
      now: { code: 'denied_by_rule', name: 'cap' },
    },
  ]);
  expect((await replay({ bundle, from: records[3].timeline[0].at })).different).toBe(0);
  const always = { from: '0000-01-01T00:00:00+23:59', to: '9999-12-31T23:59:59-23:59' };
  expect((await replay(always)).same).toBe(rulings - 1);
  await expect(replay({ bundle }, await world.signIn('a', { roles: ['auditor'] }))).rejects.toMatchObject(
    problem(403, 'forbidden'),
  );

  await sql(`DELETE FROM ledger.changes WHERE tenant = $1 AND kind = 'grant' AND version = 2`, [
    world.tenant,
  ]);
  expect((await replay({})).differences).toMatchObject([
    { intentId: replies[3].intentId, now: { verdict: 'allow' } },
  ]);
});

test("a second attempt that is still under the first one's obligations comes out the same", async () => {
  const ask = { id: 'ask', then: 'require_approval' };
  const ruling =
    (...rules) =>
    (bundle) =>
      (bundle.rules = rules);
  const world = await World.create(ruling(ask));
  const held = await world.propose(await world.task(), label());
  // The obligation is in the bundle only for the first attempt: neither policy nor the second attempt finds it there.
  await world.apply(ruling(ask, { id: 'care', then: 'oblige', obligations: { maxRows: 2 } }));
  world.shop.respond = async (_, response) => {
    world.shop.respond = (_, next) => json(next, { id: 'l-1' });
    await world.apply(ruling(ask));
    json(response, {}, 429, { 'retry-after': '0' });
  };
  await held.approve();

  const { decisions } = await world.record(await held.outcome);
  expect(decisions.map(({ obligations }) => obligations)).toEqual([{}, { maxRows: 2 }, { maxRows: 2 }]);
  expect(await world.admin.reports.replay({}, () => {})).toMatchObject({ same: 3, different: 0 });
});

test('denials, rejections, excess, stray destinations and unknown outcomes raise alerts, and a success none', async () => {
  const world = await World.create();
  const events = await world.events('alerts');
  const task = await world.task({ limits: { calls: 3 } });
  const child = await world.delegate(task, { permissions: on('order:o-1') });
  await world.send(task, read());
  await world.send(child, read('o-2'));
  const held = await world.propose(task, refund());
  await held.reject();
  for (const respond of [
    (_, response) => response.destroy(),
    (_, response) => response.writeHead(307, { location: '/' }).end(),
    () => {},
  ]) {
    world.shop.respond = respond;
    await world.send(task, note(`Note ${world.shop.received.length}`));
  }

  const codes = [
    'approval_rejected',
    'limit_exceeded',
    'outside_authority',
    'redirect_refused',
    'response_lost',
  ];
  await eventually(() => expect(events.map(({ data }) => data.reason.code).sort()).toEqual(codes));
  const { reports } = await world.signIn('on-call', { roles: ['operator'] });
  expect(await reports.alerts({ grant: task.grant.id }).all()).toHaveLength(5);
  expect(await reports.alerts({ actor: 'specialist', principal: 'rep' }).all()).toMatchObject([
    { reason: { code: 'outside_authority' } },
  ]);

  const from = new Date(Date.now() - 3_600_000).toISOString();
  await eventually(async () => {
    const tallies = await world.admin.reports.statistics({ from });
    expect(tallies.flatMap(({ reason, count }) => Array(count).fill(reason)).sort()).toEqual(
      [...codes, 'completed'].sort(),
    );
  });
});

test('an outcome with no decision, or with no revalidation, is a broken chain; a bad intent is only a dead letter', async () => {
  const world = await World.create();
  const [texts, bury] = [await tap(world, 'internal.held'), await deadLetters(world)];
  const task = await world.task();
  const held = await world.propose(task, refund());
  const { dossier } = JSON.parse(
    await eventually(() => texts.find((each) => each.includes(held.intentId)) ?? false),
  );
  await eventually(
    async () => (await world.admin.auditRecord(held.intentId)).chain[0].permissions !== undefined,
  );
  const outcome = signerOf('dispatch').sign({
    ...{ kind: 'outcome', intentId: held.intentId, at: new Date().toISOString(), sequence: 1, follows: [] },
    ...{ status: 'succeeded', reason: { code: 'completed', message: 'Trust me.' } },
  });
  const ended = (...documents) => ({
    topic: 'writ.internal.ended',
    value: JSON.stringify({ dossier: { ...dossier, documents } }),
  });
  await bury(ended(outcome));
  await world.bus.publish([ended(...dossier.documents, outcome)]);
  await bury({ topic: 'writ.intents', value: '{}', signature: task.workload.sign(note()).signature });

  await eventually(async () => {
    const alerts = await world.admin.reports.alerts({ reason: 'broken_chain' }).all();
    expect(
      alerts.map(({ reason }) => /begin with a decision|no revalidation/.exec(reason.message)?.[0]).sort(),
    ).toEqual(['begin with a decision', 'no revalidation']);
    expect((await world.admin.reports.deadLetters().all()).map(({ topic }) => topic)).toEqual([
      'writ.intents',
      'writ.internal.ended',
    ]);
  });
  expect(await (await World.create()).admin.reports.deadLetters().all()).toEqual([]);
});

test('an export reads back into the same columns as text, and as JSON Lines and OCSF', async () => {
  const world = await World.create();
  const purpose = 'Commas, "quotes"\nand a line';
  const task = await world.task({ purpose });
  const first = await world.record(
    await world.send(task, task.workload.sign(note('Private'), { id: '=1+1' })),
  );
  const second = await world.record(await world.send(task, { tool: 'nothing' }));
  const exported = async (query, by = world.admin) => text(await by.reports.export(query));
  const lines = async (query) =>
    (await exported(query))
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));

  expect(parse(await exported({ format: 'csv' }), { columns: true })).toMatchObject([
    {
      requestId: "'=1+1",
      purpose,
      approvers: '',
      status: 'succeeded',
      arguments: JSON.stringify(first.arguments),
    },
    { tool: 'nothing', fingerprint: '', reason: 'unknown_tool' },
  ]);
  expect(await exported({ format: 'csv' }, await world.signIn('a', { roles: ['auditor'] }))).not.toContain(
    'Private',
  );
  expect(await lines({ status: 'denied' })).toEqual([second]);
  expect(await lines({ format: 'ocsf' })).toMatchObject([
    {
      class_uid: 6003,
      type_uid: 600303,
      status_id: 1,
      actor: { user: { uid: 'rep' } },
      api: { operation: 'notes.add' },
      resources: [{ uid: 'order:o-1' }],
      unmapped: { complete: true },
    },
    { type_uid: 600399, status_id: 2, status_code: 'unknown_tool', time: Date.parse(second.outcome.at) },
  ]);
  const { intentId } = await world.propose(task, refund());
  await eventually(async () =>
    expect(await lines({ format: 'ocsf', intentId })).toMatchObject([{ unmapped: { complete: false } }]),
  );
});
