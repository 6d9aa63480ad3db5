import { eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql } from './support/inside.js';
import { mcpClient, outcomeOf, textOf } from './support/mcp-client.js';
import { World } from './support/world.js';

const drop = (_request, response) => response.destroy();
const accept = (_request, response) => json(response, { id: 'ext' });

const consentTo = (world, agent) =>
  world.rep.consents.give({
    agent,
    tools: ['refunds.create'],
    resources: ['order:*'],
    expiresIn: '1d',
    limits: { each: { amount: '100', currency: 'AUD' } },
  });

test('the same call after an unknown asks a person, who is told, until it is resolved', async () => {
  const world = await World.create();
  await Promise.all(['assistant', 'specialist'].map((agent) => consentTo(world, agent)));
  const task = await world.task();
  world.shop.respond = drop;
  const [lostRefund, lostNote] = [await world.send(task, refund('20')), await world.send(task, note())];
  expect([lostRefund.status, lostNote.status]).toEqual(['unknown', 'unknown']);
  world.shop.respond = accept;

  const delegate = await world.delegate(await world.task());
  expect(await delegate.workload.preview(refund('20.0'))).toMatchObject({
    verdict: 'require_approval',
    hasConsent: false,
    reason: { message: expect.stringContaining(lostRefund.intentId) },
  });
  const [refundAgain, noteAgain] = [
    await world.propose(delegate, refund('20.0')),
    await world.propose(task, note()),
  ];
  for (const [{ display }, { intentId }] of [
    [refundAgain, lostRefund],
    [noteAgain, lostNote],
  ]) {
    expect(display).toMatchObject({
      title: expect.stringContaining('MAY HAVE HAPPENED ALREADY'),
      why: [expect.stringMatching(new RegExp(`may have happened already.*${intentId}`))],
      unresolved: [intentId],
    });
  }
  expect(world.shop.received).toHaveLength(2);

  expect((await world.send(task, refund('21'))).status).toBe('succeeded');
  await noteAgain.approve();
  expect((await noteAgain.outcome).status).toBe('succeeded');
  await refundAgain.reject();
  await world.expectDenied(refundAgain.outcome, 'approval_rejected', 4);

  await world.admin.reconcile({ intentId: lostRefund.intentId, status: 'failed', evidence: 'Not paid.' });
  await eventually(async () => (await task.workload.preview(refund())).hasConsent);
  expect((await world.send(task, refund())).status).toBe('succeeded');
  expect(world.shop.received).toHaveLength(5);
});

test('a twin that was proposed before the first became unknown is not sent', async () => {
  const world = await World.create();
  const task = await world.task();
  world.shop.respond = drop;
  const [first, waiting] = [await world.propose(task, refund()), await world.propose(task, refund())];
  await consentTo(world, 'assistant');
  const release = world.shop.hold();
  await first.approve();
  await eventually(() => world.shop.received.length === 1);

  const impatient = world.send(task, refund());
  const taken = () => sql('SELECT FROM dispatch.intents WHERE tenant = $1 AND turn > 0', [world.tenant]);
  await eventually(async () => (await taken()).length === 2);
  release();
  expect((await first.outcome).status).toBe('unknown');
  await waiting.approve();
  for (const outcome of [impatient, waiting.outcome]) {
    const { reason } = await world.expectDenied(outcome, 'approval_insufficient', 1);
    expect(reason.message).toContain(first.intentId);
  }
  expect((await world.propose(task, refund())).display.unresolved).toEqual([first.intentId]);
});

test('a refund that comes again with other words, or by another door, asks a person too', async () => {
  const world = await World.create();
  await consentTo(world, 'assistant');
  const task = await world.task();
  world.shop.respond = drop;
  const { intentId } = await task.workload.send(refund('20', { text: 'Broken' }));
  world.shop.respond = accept;

  for (const more of [{ text: 'It arrived broken. Second try.' }, {}])
    expect((await world.propose(task, refund('20', more))).display.unresolved).toEqual([intentId]);
  const client = await mcpClient(world, { terms: { integration: 'backoffice' } });
  const held = await client.callTool({ name: 'refunds.create', arguments: refund('20').arguments });
  expect(outcomeOf(held).status).toBe('awaiting_approval');
  expect(textOf(held)).toContain(intentId);
  expect(world.shop.received).toHaveLength(1);

  for (const other of [refund('20', { order: 'o-2' }), refund('2')])
    expect((await world.send(task, other)).status).toBe('succeeded');
});

test('identical calls all take effect while none is in doubt', async () => {
  const world = await World.create();
  const task = await world.task();
  const ten = (make) => Promise.all(Array.from({ length: 10 }, make));
  const approved = await ten(() => world.propose(task, refund()));
  await consentTo(world, 'assistant');

  // The shop answers none of these until it has them all, so none has waited for another.
  const release = world.shop.hold();
  for (const held of approved) await held.approve();
  await eventually(() => world.shop.received.length === 10);
  const notes = ten(() => world.send(task, note()));
  await eventually(() => world.shop.received.length === 20);
  const later = ten(() => world.send(task, refund()));
  const taken = () => sql('SELECT FROM dispatch.intents WHERE tenant = $1 AND turn > 0', [world.tenant]);
  await eventually(async () => (await taken()).length === 30);
  release();

  const replies = await Promise.all([Promise.all(approved.map(({ outcome }) => outcome)), notes, later]);
  expect(replies.flat().map(({ status }) => status)).toEqual(Array(30).fill('succeeded'));
  expect(world.shop.received).toHaveLength(30);
});
