import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Signer } from '#crypto';
import { stackDirectory, writ } from '../support/stack.js';
import { listLocalServer, McpDownstream, offer, pinned } from './support/mcp-server.js';
import { afterTest, World } from './support/world.js';

const [ID, NEXT, FROZEN] = ['1790000000000000123', '1790000000000000124', '1790000000000000125'];
const INT64 = { type: 'integer', format: 'int64', minimum: 1 };

const worldWithPosts = (change = (_bundle) => {}) =>
  World.create((bundle) => {
    bundle.tools.push({
      name: 'posts.reply',
      connector: 'shop',
      category: 'write',
      scope: 'notes:add',
      resources: ['order:{post}'],
      arguments: {
        type: 'object',
        properties: {
          post: INT64,
          parent: INT64,
          parent_str: { type: 'string' },
          media: { type: 'array', items: INT64, uniqueItems: true },
          extra: { type: 'object' },
        },
      },
      request: { method: 'POST', path: '/posts/{post}/replies' },
      result: { trust: 'trusted', externalId: '/id' },
    });
    const when = `has(args.parent) && args.parent == ${FROZEN}`;
    bundle.rules.push({ id: 'frozen', tools: ['posts.reply'], when, then: 'deny' });
    change(bundle);
  });

/** Sends these very bytes as the arguments. */
async function send(world, { workload, key, grant }, tool, args) {
  const payload = workload
    .sign({ tool, arguments: {} })
    .payload.replace('"arguments":{}', `"arguments":${args}`);
  const signature = new Signer(key, grant.id).signBytes(payload);
  return (await world.post('/v1/intents', { payload, signature }, { prefer: 'wait=60' })).body;
}

test('a 64-bit id keeps every digit to an HTTP API and back, whether it is sent as a number or as text', async () => {
  const world = await worldWithPosts();
  world.shop.respond = (_, response) =>
    response.writeHead(201, { 'content-type': 'application/json' }).end(`{"id": ${NEXT}, "likes": 3}`);
  const task = await world.task();

  for (const quote of ['', '"']) {
    const [id, next] = [ID, NEXT].map((digits) => quote + digits + quote);
    const args = `{"post":${id},"parent":${id},"parent_str":"${ID}","media":[${id},${next}],"extra":{"n":-${ID}}}`;
    const reply = await send(world, task, 'posts.reply', args);
    expect(reply).toMatchObject({ status: 'succeeded', result: { body: { id: NEXT, likes: 3 } } });
    expect(world.shop.received.at(-1)).toMatchObject({
      url: `/v2/posts/${ID}/replies`,
      text: `{"parent":${ID},"parent_str":"${ID}","media":[${ID},${NEXT}],"extra":{"n":-${ID}}}`,
    });
    expect(await world.record(reply)).toMatchObject({
      resources: [`order:${ID}`],
      arguments: { post: ID },
      outcome: { externalId: NEXT },
    });

    const frozen = `{"post":${id},"parent":${quote}${FROZEN}${quote}}`;
    expect((await send(world, task, 'posts.reply', frozen)).reason.code).toBe('denied_by_rule');
  }
  expect(world.shop.received).toHaveLength(2);
});

test("a 64-bit id can be the SDK's bigint, and a number in an AuthZEN question", async () => {
  const world = await worldWithPosts();
  const { workload } = await world.task();
  await workload.send({ tool: 'posts.reply', arguments: { post: 7n, parent: BigInt(ID) } });
  expect(world.shop.received).toMatchObject([{ url: '/v2/posts/7/replies', text: `{"parent":${ID}}` }]);

  const token = await world.token('gate', { roles: ['enforcer'] });
  const ask = async (parent) => {
    const response = await fetch(`${world.url}/access/v1/evaluation`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: `{"subject": {"type": "user", "id": "rep"}, "resource": {"type": "order", "id": "${ID}"},
        "action": {"name": "posts.reply", "properties": {"parent": ${parent}}}}`,
    });
    return response.json();
  };
  expect(await ask(NEXT)).toEqual({ decision: true });
  expect(await ask(FROZEN)).toMatchObject({
    decision: false,
    context: { reason: { code: 'denied_by_rule' } },
  });
});

test('a 64-bit id keeps every digit from an MCP client to an MCP server and back', async () => {
  const offered = offer('find', { inputSchema: { type: 'object', properties: { id: INT64, extra: {} } } });
  // Each server answers with the arguments' own bytes, as data and as text.
  const answerTo = `(line) => {
    const args = /"arguments":({.*?})/.exec(line)[1];
    const result = '{"content":[],"structuredContent":{"args":' + args + ',"raw":' + JSON.stringify(args) + '}}';
    return '{"jsonrpc":"2.0","id":' + JSON.stringify(JSON.parse(line).id) + ',"result":' + result + '}';
  }`;
  const local = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (method === 'tools/call') return console.log((${answerTo})(line));
    const result = {
      initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'echo', version: '1' } },
      'tools/list': { tools: [${JSON.stringify(offered)}] },
    }[method];
    if (id !== undefined && !result) process.exit(1);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });`;

  const remote = await new McpDownstream('2025-11-25').listen();
  afterTest(() => remote.close());
  remote.tools = [offered];
  remote.intercept = ({ body, text }, response) => {
    if (body?.method !== 'tools/call') return false;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`id: ${ID}\ndata: ${eval(answerTo)(text)}\n\n`);
    return true;
  };
  const world = await World.create(({ connectors, tools }) => {
    connectors.push(remote.connector('remote'), { id: 'local', kind: 'mcp', baseUrl: 'stdio://echo' });
    tools.push(pinned('remote', offered, 'read'), pinned('local', offered, 'read'));
  });
  const server = { name: 'echo', tenants: [world.tenant], command: process.execPath, args: ['-e', local] };
  afterTest(listLocalServer(stackDirectory(), server));

  const { grant, key } = await world.task();
  const file = join(stackDirectory(), `${grant.id}.json`);
  writeFileSync(file, JSON.stringify({ grant, key }));
  const call = (id, name, extra) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":{"id":"${ID}","extra":${extra}}}}\n`;
  const input =
    call(0, 'remote.find', NEXT) + call(1, 'local.find', NEXT) + call(2, 'remote.find', Number(NEXT));
  const { stdout } = await writ(['mcp', 'bridge', '--grant', file], { input, env: { WRIT_URL: world.url } });
  const expected = { args: { id: ID, extra: NEXT }, raw: `{"id":${ID},"extra":${NEXT}}` };
  const answers = stdout.trim().split('\n');
  expect(answers.map((line) => JSON.parse(line)).sort((a, b) => a.id - b.id)).toMatchObject([
    ...Array(2).fill({ result: { content: [{ text: JSON.stringify(expected) }] } }),
    { error: { message: expect.stringContaining('may have rounded') } },
  ]);
});
