import { eventually } from '../support/stack.js';
import { note, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { answerApproval, mcpClient, outcomeOf, PROTOCOLS, textOf } from './support/mcp-client.js';
import { World } from './support/world.js';

const call = (client, { tool, arguments: values }) => client.callTool({ name: tool, arguments: values });
const notes = ({ shop }) => shop.received.flatMap(({ body }) => body?.text ?? []);

test.each(PROTOCOLS)('in %s, a call is a repeat only until another takes effect', async (protocol) => {
  const world = await World.create();
  const task = await world.task();
  const client = await mcpClient(world, { task, protocol });
  const isRepeat = async (intent) => outcomeOf(await call(client, intent)).repeat;

  for (const text of ['close', 'reopen', 'close']) expect(await isRepeat(note(text))).toBe(false);
  expect(notes(world)).toEqual(['close', 'reopen', 'close']);

  // None of these takes effect in this task.
  await call(client, read());
  await call(client, refund());
  await call(client, note('denied', { extra: 1 }));
  world.shop.respond = (_request, response) => json(response, {}, 422);
  expect(outcomeOf(await call(client, note('refused'))).status).toBe('failed');
  world.shop.respond = (_request, response) => json(response, { id: 'ext' });
  await world.send(await world.task(), note('elsewhere'));
  expect(await isRepeat(note('close'))).toBe(true);

  await world.send(await world.delegate(task), note('reopen'));
  await Promise.all([1, 2, 3].map(() => call(client, note('close'))));
  expect(notes(world).slice(3)).toEqual(['refused', 'elsewhere', 'reopen', 'close']);

  world.shop.respond = (_request, response) => response.destroy();
  const lost = outcomeOf(await call(client, note('reopen')));
  world.shop.respond = (_request, response) => json(response, { id: 'ext' });
  expect(await isRepeat(note('close'))).toBe(false);
  const doubted = await call(client, note('reopen'));
  expect(outcomeOf(doubted).status).toBe('awaiting_approval');
  expect(textOf(doubted)).toMatch(new RegExp(`may have happened already.*${lost.intentId}`));
  expect(notes(world).slice(7)).toEqual(['reopen', 'close']);
});

test('the first answer after an approval is no repeat, and the model is not told how to approve', async () => {
  const world = await World.create();
  const client = await mcpClient(world);
  const held = await call(client, refund());
  expect(textOf(held)).not.toMatch(/writ approvals|\/v1\/|mcp-[\da-f]/);
  const { intentId } = outcomeOf(held);
  await answerApproval(world, { intentId });
  await eventually(
    async () => world.shop.received.length === 1 && (await world.admin.intents().all()).length === 0,
  );

  await call(client, note());
  const first = await call(client, refund());
  expect(outcomeOf(first)).toMatchObject({ intentId, status: 'succeeded', repeat: false });
  expect(textOf(first)).not.toContain('nothing was done');
  expect(world.shop.received.map(({ url }) => url)).toEqual([
    '/v2/orders/o-1/refunds',
    '/v2/orders/o-1/notes',
  ]);
});
