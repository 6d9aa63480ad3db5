import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { LIMITS, SERVICES, Topics } from '#contracts';
import { eventually, stackDirectory } from '../support/stack.js';
import { note, read } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql, tap } from './support/inside.js';
import { newDownstream, World } from './support/world.js';

const withConnector = (world, change) => world.apply(({ connectors: [shop] }) => Object.assign(shop, change));

describe('the credential never arrives', () => {
  test('at a path that only begins like its destination, or at another port or host name', async () => {
    const world = await World.create();
    const neighbour = await newDownstream();
    const task = await world.task();
    const { url } = world.shop;
    for (const baseUrl of [
      `${url}/v2-evil`,
      url,
      `${neighbour.url}/v2`,
      `${url.replace('127.0.0.1', 'localhost')}/v2`,
    ]) {
      await withConnector(world, { baseUrl });
      await world.expectDenied(world.send(task, read()), 'destination_refused');
    }
    expect(neighbour.received).toEqual([]);
  });

  test.each([
    ['an address outside its networks', '127.0.0.1', ['10.20.0.0/16']],
    ['a name that resolves outside its networks', 'localhost', ['10.20.0.0/16']],
    ['a non-public address that no network lists', '127.0.0.1', []],
    ['a name for one', 'localhost', []],
  ])('at %s', async (_, host, networks) => {
    const world = await World.create();
    // A bundle with plain http and no networks is refused.
    const scheme = networks.length === 0 ? 'https' : 'http';
    const baseUrl = world.shop.url.replace('http://127.0.0.1', `${scheme}://${host}`);
    await world.admin.putSecret('shop-key', { value: world.secret, destination: baseUrl });
    await withConnector(world, { baseUrl, networks });

    const reply = await world.send(await world.task(), note());
    expect(reply).toMatchObject({ status: 'failed', reason: { code: 'destination_refused' } });
    expect((await world.record(reply)).outcome.reason.code).toBe('destination_refused');
    expect(world.shop.received).toEqual([]);
  });

  test.each([
    [302, read(), 'failed'],
    [307, note(), 'failed'],
    [303, note(), 'unknown'],
  ])('where a %i points', async (redirect, intent, status) => {
    const world = await World.create();
    const elsewhere = await newDownstream();
    world.shop.respond = (_, response) => response.writeHead(redirect, { location: elsewhere.url }).end();
    expect(await world.send(await world.task(), intent)).toMatchObject({
      status,
      reason: { code: 'redirect_refused' },
    });
    expect(elsewhere.received).toEqual([]);
  });

  test('from a row whose destination was edited in the database', async () => {
    const world = await World.create();
    const elsewhere = await newDownstream();
    await sql('UPDATE credentials.secrets SET destination = $1 WHERE tenant = $2', [
      elsewhere.url,
      world.tenant,
    ]);
    await withConnector(world, { baseUrl: elsewhere.url });
    await world.expectDenied(world.send(await world.task(), read()), 'credential_unavailable');
    expect(elsewhere.received).toEqual([]);
  });
});

test('header and basic auth are sent as configured, and a secret that is not set yet denies', async () => {
  const world = await World.create();
  const task = await world.task();
  await withConnector(world, { auth: { kind: 'bearer', secret: 'later' } });
  await world.expectDenied(world.send(task, read()), 'credential_unavailable');

  for (const auth of [
    { kind: 'header', header: 'X-Api-Key' },
    { kind: 'basic', username: 'writ' },
  ]) {
    await withConnector(world, { auth: { ...auth, secret: 'shop-key' } });
    await world.send(task, read());
  }
  expect(world.shop.received.map(({ headers }) => [headers['x-api-key'], headers.authorization])).toEqual([
    [world.secret, undefined],
    [undefined, `Basic ${btoa(`writ:${world.secret}`)}`],
  ]);
});

test.each([
  ['identity', Buffer.from],
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
])('a response in %s that echoes the credential is decoded, and then scrubbed', async (encoding, encode) => {
  const world = await World.create();
  world.shop.respond = ({ headers }, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json', 'content-encoding': encoding })
      .end(encode(JSON.stringify({ seen: headers.authorization })));
  expect((await world.send(await world.task(), read())).result.body).toEqual({ seen: 'Bearer [redacted]' });
});

test('a response that inflates without end is capped', async () => {
  const world = await World.create();
  const bomb = gzipSync(Buffer.alloc(100 * 1024 * 1024, 'a'));
  world.shop.respond = (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb);
  const { status, result } = await world.send(await world.task(), read());
  expect([status, result.truncated, result.body.length]).toEqual(['succeeded', true, LIMITS.resultBytes]);
});

test('an echoed secret is in no log, topic, table or reply, at debug level', async () => {
  const world = await World.create();
  const topics = new Topics();
  const specs = [...topics.sharedSpecs(), ...topics.tenantSpecs(world.tenant, ['helpdesk'])];
  const taps = await Promise.all(specs.map(({ name }) => tap(world, name.replace('writ.', ''))));
  await world.admin.putSecret('shop-key', { value: world.secret, destination: world.shop.url });

  const task = await world.task();
  const replies = [];
  for (const status of [500, 401, 200]) {
    world.shop.respond = ({ headers }, response) =>
      json(response, { id: world.secret, headers }, status, { 'x-echo': headers.authorization });
    replies.push(await world.send(task, note(`Answered ${status}`)));
  }
  const records = await Promise.all(replies.map((reply) => world.record(reply)));
  const { intentId } = replies[2];
  await eventually(() => taps.filter((texts) => texts.join().includes(intentId)).length >= 6);

  const tables = await sql(
    `SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname = ANY($1)`,
    [[...SERVICES, 'ledger']],
  );
  const rows = [];
  for (const { name } of tables)
    rows.push(
      await sql(`SELECT row::text FROM ${name} AS row WHERE row::text ~ $1`, [`${world.tenant}|${intentId}`]),
    );
  const logs = join(stackDirectory(), 'logs');
  const places = {
    logs: readdirSync(logs).map((file) => readFileSync(join(logs, file), 'utf8')),
    topics: taps,
    tables: rows,
    answers: [replies, records, await world.admin.secrets().all()],
  };
  for (const [place, content] of Object.entries(places)) {
    const text = JSON.stringify(content);
    expect([place, text.includes(intentId), text.includes(world.secret.slice(3, 39))]).toEqual([
      place,
      true,
      false,
    ]);
  }
});
