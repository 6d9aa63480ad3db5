import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { writ } from '../support/stack.js';
import { label, note, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { McpDownstream, offer, pinned, said } from './support/mcp-server.js';
import { afterTest, World } from './support/world.js';

const toolOf = (bundle, name) => bundle.tools.find((tool) => tool.name === name);
const posts = ({ shop }) => shop.received.filter(({ method }) => method === 'POST');
/** Each is another call, since the same one again would wait for a person once it has ended as unknown. */
const newNote = () => note(randomUUID());

/** Sends calls one at a time. The shop gives each its answers in turn, as `[body, status, headers]`, and then the last again. */
async function setUp(change = (_bundle) => {}, terms = {}) {
  const world = await World.create(change);
  const task = await world.task(terms);
  function answering(...answers) {
    world.shop.received.length = 0;
    world.shop.respond = (_, response) => {
      const [body, status = 200, headers = {}] = answers.length > 1 ? answers.shift() : answers[0];
      if (typeof body === 'string') response.writeHead(status, headers).end(body);
      else json(response, body, status, headers);
    };
  }
  const send = (intent, ...answers) => (answering(...answers), task.workload.send(intent));
  return { world, task, answering, send };
}

test('a 2xx that does not show a write to be done is unknown, and one that does has succeeded', async () => {
  const { world, send } = await setUp((bundle) => delete toolOf(bundle, 'notes.add').result.externalId);
  for (const answer of [
    [{ ok: false }],
    [{ success: false, note: 'A\0B' }, 201],
    [{ data: null, errors: [{ message: 'No such order' }] }],
    ['<html><body>Sign in</body></html>', 200, { 'content-type': 'text/html' }],
    [{ items: [] }, 207],
  ]) {
    expect(await send(newNote(), answer)).toMatchObject({
      status: 'unknown',
      reason: { code: 'response_unclear' },
      result: { body: answer[0] },
    });
    expect(world.shop.received).toHaveLength(1);
  }
  expect(await send(newNote(), [{ job: 'j-1' }, 202])).toMatchObject({
    status: 'unknown',
    reason: { code: 'accepted', message: expect.stringContaining('not done') },
  });

  const padding = 'x'.repeat(300_000);
  expect((await send(newNote(), [{ padding, ok: false }])).status).toBe('unknown');
  for (const answer of [[{ errors: [] }], ['', 204], [{ padding, ok: true }]])
    expect((await send(newNote(), answer)).status).toBe('succeeded');
  expect((await send(read(), [{ ok: false }])).status).toBe('succeeded');
});

test('without its external id a write is unknown, and the operator gets the answer, scrubbed and redacted', async () => {
  const { world, send } = await setUp(({ rules }) =>
    rules.push({ id: 'cards', then: 'oblige', obligations: { redact: ['card'] } }),
  );
  const reply = await send(newNote(), [{ why: 'Closed', card: '4111', echo: world.secret }]);
  const result = { body: { why: 'Closed', card: '[redacted]', echo: '[redacted]' }, scrubbed: true };
  expect(reply).toMatchObject({ status: 'unknown', result });
  expect((await world.record(reply)).outcome.status).toBe('unknown');
  expect(await world.admin.intents({ state: 'unknown' }).all()).toMatchObject([
    { intentId: reply.intentId, reason: { code: 'response_unclear' }, result },
  ]);

  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('root', { roles: ['operator'] }) };
  expect((await writ(['intents', 'list', '--state', 'unknown'], { env })).stdout).toContain('"why":"Closed"');
});

test('outcomes say what an answer means: the first that holds, and the tool before its connector', async () => {
  const { world, send } = await setUp((bundle) => {
    bundle.connectors[0].outcomes = [
      { when: 'response.status == 200 && response.body.ok == false', then: 'failed' },
      { when: 'response.status == 202', then: 'succeeded' },
      { when: 'response.status == 400', then: 'unknown' },
    ];
    toolOf(bundle, 'notes.add').outcomes = [{ when: '"x-busy" in response.headers', then: 'retry' }];
  });
  const busy = [{ ok: false }, 200, { 'x-busy': '1' }];
  expect(await send(newNote(), [{ ok: false }])).toMatchObject({
    status: 'failed',
    result: { body: { ok: false } },
  });
  expect((await send(read(), busy)).status).toBe('failed');
  expect((await send(newNote(), ['', 202])).status).toBe('succeeded');
  expect((await send(newNote(), [{}, 400])).status).toBe('unknown');
  // The first condition cannot be evaluated, since there is no `ok`.
  expect((await send(newNote(), [{ id: 'n-1' }])).status).toBe('unknown');
  expect((await send(read(), [{ id: 'n-1' }])).status).toBe('succeeded');

  expect((await send(newNote(), busy, [{ ok: true, id: 'n-1' }])).status).toBe('succeeded');
  expect(world.shop.received).toHaveLength(2);

  for (const [when, cause] of [
    ['response.staus == 200', 'staus'],
    ['args.order == "o-1"', 'no variable "args"'],
    ['response.headers["X-Busy"] == "1"', 'lower case'],
  ]) {
    await expect(
      world.apply(({ connectors }) => (connectors[0].outcomes = [{ when, then: 'failed' }])),
    ).rejects.toThrow(cause);
  }
});

test('a status that can follow the work leaves a payment unknown, and its money reserved', async () => {
  const limits = { spend: [{ amount: '100', currency: 'AUD' }] };
  const { world, task, answering } = await setUp(undefined, { limits });
  for (const [status, amount, outcome] of [
    [409, '100', 'failed'],
    [408, '40', 'unknown'],
    [499, '50', 'unknown'],
  ]) {
    answering([{ error: 'Late' }, status]);
    expect(await world.approved(task, refund(amount))).toMatchObject({ status: outcome, result: { status } });
  }
  await world.expectDenied(world.approved(task, refund('20')), 'limit_exceeded', 1);
});

test('a 409 under an idempotency key is in doubt until the same key is answered', async () => {
  const { world, send } = await setUp((bundle) => delete toolOf(bundle, 'labels.print').idempotency.lookup);
  expect((await send(label(), [{ error: 'In progress' }, 409], [{ id: 'l-1' }])).status).toBe('succeeded');
  const keys = posts(world).map(({ headers }) => headers['idempotency-key']);
  expect(keys).toEqual([expect.any(String), keys[0]]);
});

test('a lookup proves the effect only by a value at found, or at the external id', async () => {
  const { world, send } = await setUp((bundle) => delete toolOf(bundle, 'labels.print').result.externalId);
  const [lost, empty, printed] = [[{}, 502], [{ data: [] }], [{ printed: true }]];
  expect((await send(label(), lost, empty, printed)).result.body).toEqual({ printed: true });
  expect(posts(world)).toHaveLength(2);

  await world.apply((bundle) => {
    toolOf(bundle, 'labels.print').idempotency.lookup = { path: '/labels?key={key}', found: '/data/0/id' };
  });
  expect((await send(label(), lost, empty, printed)).result.body).toEqual({ printed: true });

  // What the downstream has accepted is looked up until it is there, and is not sent again.
  const reply = await send(label(), [{}, 202], empty, [{ data: [{ id: 'l-1' }] }]);
  expect(world.shop.received.map(({ method }) => method)).toEqual(['POST', 'GET', 'GET']);
  expect((await world.record(reply)).outcome).toMatchObject({ status: 'succeeded', externalId: 'l-1' });
});

test("an MCP tool's result and status are judged like any other answer", async () => {
  const server = await new McpDownstream().listen();
  afterTest(() => server.close());
  const outcomes = [{ when: 'response.body == {"refused": true}', then: 'failed' }];
  const { task } = await setUp((bundle) => {
    bundle.connectors.push(server.connector('crm', { outcomes }));
    bundle.tools.push(pinned('crm', offer('note')));
  });
  const send = (answer) => {
    server.answer = () => answer;
    return task.workload.send({ tool: 'crm.note', arguments: { text: randomUUID() } });
  };
  expect(await send(said('{"ok": false}'))).toMatchObject({
    status: 'unknown',
    result: { body: { ok: false } },
  });
  expect(await send(said('No room', { isError: true }))).toMatchObject({
    status: 'unknown',
    result: { body: 'No room' },
  });
  expect((await send(said('Done', { structuredContent: { errors: ['No room'] } }))).status).toBe('unknown');
  expect((await send(said('{"refused": true}'))).status).toBe('failed');
  expect((await send(said('Done'))).status).toBe('succeeded');

  server.intercept = ({ body }, response) => body?.method === 'tools/call' && !!response.writeHead(408).end();
  expect((await send(said('Done'))).status).toBe('unknown');
});
