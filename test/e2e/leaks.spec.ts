import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verifyEvidence } from '#client';
import { eventually, stackDirectory } from '../support/stack.js';
import { connectAccount, newAuthorizationServer, useOAuth } from './support/authorization-server.js';
import { note, read, refund } from './support/bundle.js';
import { json } from './support/downstream.js';
import { tap } from './support/inside.js';
import { mcpClient, outcomeOf } from './support/mcp-client.js';
import { problem, World } from './support/world.js';

const LEAK = 'credential_in_content';

const setSecret = (world, name, value) => world.admin.putSecret(name, { value, destination: world.shop.url });
const logs = () =>
  readdirSync(join(stackDirectory(), 'logs')).map((name) =>
    readFileSync(join(stackDirectory(), 'logs', name), 'utf8'),
  );

test('a stored secret anywhere in an intent is denied and alerted, and reaches no person, topic, record or log', async () => {
  const world = await World.create(({ tools }) => {
    const tool = tools.find(({ name }) => name === 'refunds.create');
    Object.assign(tool, { attachments: ['file'] }).arguments.properties.file = {};
  });
  const secret = `sk${randomUUID().replaceAll('-', '')}`;
  await setSecret(world, 'other', secret);
  const task = await world.task();
  const { workload } = task;
  const internal = ['held', 'cleared', 'ended', 'noticed'].map((name) => `internal.${name}`);
  const own = ['decisions', 'approvals', 'outcomes', 'records'].map((name) => `${name}.${world.tenant}`);
  const [alerts, ...topics] = await Promise.all([
    world.events('alerts'),
    ...[...internal, ...own].map((topic) => tap(world, topic)),
  ]);

  const file = await workload.contents.upload(Buffer.from(`KEY=${secret}`), { name: 'env' });
  const intents = [
    refund('5', { text: secret }),
    refund('5', { file }),
    read(secret),
    { ...refund(), reason: `The key is ${secret}` },
    { ...note(), evidence: [secret] },
    { ...note(), trigger: { [secret]: 1 } },
    { ...note(), untrustedSources: [`https://a.example/?key=${secret}`] },
    { tool: secret },
    { tool: 'no.such', arguments: { text: secret } },
    { ...note(), [secret]: 'no such field' },
  ];
  const sent = [
    ...intents.map((intent) => workload.send(intent)),
    workload.send(workload.sign(note(), { id: secret })),
    world.send(task, refund('5', { text: secret })),
    world.send(task, workload.sign(note(), { id: `bus-${secret}` })),
  ];
  const denials = await Promise.all(sent.map((reply) => world.expectDenied(reply, LEAK)));
  await eventually(() => alerts.length === sent.length);
  for (const { intentId } of denials) {
    const { reason } = alerts.find(({ data }) => data.intentId === intentId).data;
    expect(reason).toMatchObject({ code: LEAK, message: expect.stringContaining('the secret other') });
  }
  expect(await world.rep.approvals().all()).toEqual([]);
  const signedAgain = workload.sign(note(), { id: `bus-${secret}` });
  expect(await world.send(task, signedAgain)).toMatchObject({ intentId: denials.at(-1).intentId });

  const client = await mcpClient(world, { task });
  const result = await client.callTool({
    name: 'refunds.create',
    arguments: refund('5', { text: secret }).arguments,
  });
  denials.push(await world.expectDenied(outcomeOf(result), LEAK));

  const preview = await workload.preview(read(secret));
  expect(preview).toMatchObject({ verdict: 'deny', reason: { code: LEAK } });
  const plan = { tools: ['notes.add'], resources: ['order:o-1'], limits: { calls: 1 }, reason: secret };
  for (const ask of [() => workload.plans.propose(plan), () => workload.authority.extend({ reason: secret })])
    await expect(ask()).rejects.toMatchObject(problem(403, LEAK));
  await eventually(() => alerts.filter(({ data }) => data.intentId === undefined).length >= 4);

  const evidence = await text(await world.admin.ledger.evidence());
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  expect(await verifyEvidence(evidence.split('\n'), { keys })).toMatchObject({
    faults: [],
    counts: { whole: denials.length },
  });
  expect(JSON.stringify([denials, alerts, topics, preview, evidence, logs()])).not.toContain(secret);
});

test('a short secret counts as a whole token, on the way out and on the way back', async () => {
  const world = await World.create();
  const { workload } = await world.task();
  await Promise.all([setSecret(world, 'shop-key', 'k3y9zq'), setSecret(world, 'pin', 'Xq7-pLm2.vR9tZ')]);
  for (const value of ['Use k3y9zq.', 'key=Xq7-pLm2.vR9tZ&a=1', btoa('k3y9zq')])
    await world.expectDenied(workload.send(refund('5', { text: value })), LEAK);

  world.shop.respond = (_request, response) => json(response, { id: 'ak3y9zq7', echo: 'Bearer k3y9zq' });
  const { result } = await workload.send(note('The parcel ak3y9zq7 came.'));
  expect(result.body).toEqual({ id: 'ak3y9zq7', echo: 'Bearer [redacted]' });
});

test('a secret that is set while a call waits stops that call, and one that is replaced stops none', async () => {
  const world = await World.create();
  const [task, value] = [await world.task(), randomUUID()];
  const { approve, outcome } = await world.propose(task, refund('5', { text: value }));
  await setSecret(world, 'late', value);
  await approve();
  await world.expectDenied(outcome, LEAK);

  await setSecret(world, 'late', randomUUID());
  expect(await task.workload.send(note(value))).toMatchObject({ status: 'succeeded' });
});

test("an OAuth client's secret and a connected account's tokens are denied before a person is asked", async () => {
  const world = await World.create();
  const server = await newAuthorizationServer(world.url);
  await useOAuth(world, server, { kind: 'connection' });
  const { workload } = await world.task();
  await world.expectDenied(workload.send(refund('5', { text: server.secret })), LEAK);
  await connectAccount(world.rep, server, 'rep-at-shop');
  expect(server.tokens()).toHaveLength(2);
  for (const token of server.tokens())
    await world.expectDenied(workload.send(refund('5', { text: token })), LEAK);
});
