import { text } from 'node:stream/consumers';
import { digestBytes, digestJson, salted } from '#crypto';
import { eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { sql } from './support/inside.js';
import { PACKED_DOCUMENTS } from './support/ledger.js';
import { mcpClient, outcomeOf } from './support/mcp-client.js';
import { World } from './support/world.js';

test('no digest that a plain auditor or a subscriber gets confirms a right guess at a value', async () => {
  const world = await World.create(({ tools }) => {
    const tool = tools.find(({ name }) => name === 'refunds.create');
    tool.arguments.properties.file = { type: 'object' };
    tool.attachments = ['file'];
  });
  const events = await Promise.all(
    ['decisions', 'approvals', 'records', 'changes'].map((name) => world.events(name)),
  );
  const task = await world.task();
  const file = await task.workload.contents.upload(Buffer.from('yes'), { name: 'answer.txt' });
  const held = await world.propose(task, refund('731.25', { file }));
  await held.approve();
  const { result, ...reply } = await held.outcome;
  const { salts, fingerprint, outcome } = await world.record(reply);

  const auditor = await world.signIn('curious', { roles: ['auditor'] });
  await eventually(async () => (await auditor.changes({ kind: 'content' }).all()).length === 1);
  await eventually(() => events.every(({ length }) => length > 0));
  const shown = JSON.stringify([
    events,
    await auditor.auditRecord(reply.intentId),
    await text(await auditor.ledger.evidence()),
    await text(await auditor.ledger.evidence({ log: 'changes' })),
  ]);
  const documents = await sql(
    `SELECT kind, payload, signature FROM (${PACKED_DOCUMENTS}) AS stored
     WHERE intent_id = $2 AND kind IN ('intent', 'decision', 'approval')`,
    [world.tenant, reply.intentId],
  );
  const intent = documents.find(({ kind }) => kind === 'intent');
  const guesses = [
    digestJson(held.effect),
    digestJson(result),
    file.digest,
    digestBytes(intent.payload),
    intent.signature,
  ];
  expect(guesses.filter((guess) => shown.includes(guess))).toEqual([]);

  // The services' documents are listed by their digests, so each holds a value that cannot be guessed.
  const own = documents.filter((each) => each !== intent).map(({ payload }) => JSON.parse(payload).salt);
  expect(own).toEqual([expect.any(String), expect.any(String)]);
  expect([...own, salts.fingerprint, salts.result].filter((salt) => shown.includes(salt))).toEqual([]);

  // Whoever may read the values can check both digests.
  expect(shown).toContain(fingerprint);
  expect(fingerprint).toBe(salted(salts.fingerprint, digestJson(held.effect)));
  expect(outcome.resultDigest).toBe(salted(salts.result, digestJson(result)));
});

test("a preview's fingerprint is that of its intent, even once the task's secret is gone", async () => {
  const world = await World.create();
  const task = await world.task();
  const previews = await Promise.all([1, 2, 3, 4].map(() => task.workload.preview(note())));
  const [{ fingerprint }] = previews;
  expect(previews.map((each) => each.fingerprint)).toEqual(Array(4).fill(fingerprint));
  expect((await world.record(await world.send(task, note()))).fingerprint).toBe(fingerprint);

  await sql('DELETE FROM policy.task_secrets WHERE task = $1', [task.grant.task]);
  const intent = task.workload.sign({ ...note(), fingerprint });
  const reply = await eventually(async () => {
    const { status, body } = await world.post('/v1/intents', intent);
    return status === 200 && body;
  });
  expect(await world.record(reply)).toMatchObject({ fingerprint, outcome: { status: 'succeeded' } });
  expect((await world.post('/v1/intents', intent)).body.result).toBeDefined();
  expect(world.shop.received).toHaveLength(2);
});

test("an MCP call's request id confirms no guess, and a call that was begun under a bare digest is not sent again", async () => {
  const world = await World.create();
  const task = await world.task();
  const client = await mcpClient(world, { task });
  const bareId = (call) => `mcp-${digestJson([task.grant.id, call, 1]).slice(-32)}-1`;
  const perform = async ({ tool, arguments: values }) =>
    outcomeOf(await client.callTool({ name: tool, arguments: values }));

  const fresh = await perform(note('New'));
  expect(fresh.requestId).not.toBe(bareId(note('New')));
  expect(await perform(note('New'))).toMatchObject({ intentId: fresh.intentId, repeat: true });

  const { intentId } = await task.workload.send(task.workload.sign(note('Old'), { id: bareId(note('Old')) }));
  expect(await perform(note('Old'))).toMatchObject({ intentId, repeat: true });
  expect(world.shop.received).toHaveLength(2);
});
