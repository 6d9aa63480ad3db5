import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '#contracts';
import { digestBytes } from '#crypto';
import { Database } from '#database';
import { purgeContents } from '../../apps/policy/src/contents/store.js';
import { connection, eventually, launch, temporaryDirectory } from '../support/stack.js';
import { on } from './support/bundle.js';
import { json } from './support/downstream.js';
import { sql } from './support/inside.js';
import { afterTest, problem, World } from './support/world.js';

const properties = {
  order: { type: 'string' },
  text: { type: 'string' },
  file: {},
  files: { type: 'array' },
};

/** Notes and messages take attachments, and a label is printed only for the order's present version. */
const createWorld = () =>
  World.create(({ tools }) => {
    const change = (name, fields) =>
      Object.assign(
        tools.find((tool) => tool.name === name),
        fields,
      );
    for (const name of ['notes.add', 'messages.send'])
      change(name, { arguments: { type: 'object', properties }, attachments: ['file', 'files'] });
    change('labels.print', { precondition: { argument: 'text' } });
  });

const call = (tool, args) => ({ tool, arguments: { order: 'o-1', ...args } });
const upload = ({ workload }, bytes) => workload.contents.upload(bytes, { name: 'a.bin' });

function put(
  world,
  { workload },
  body,
  { data = {}, path = digestBytes(body), type = 'writ.content.v1' } = {},
) {
  const { payload, signature } = workload.signRequest(type, { digest: path, size: body.length, ...data });
  const headers = { 'writ-request': Buffer.from(payload).toString('base64url'), 'writ-signature': signature };
  return world.http('PUT', `/v1/contents/${path}`, { body, headers });
}

test('25 MiB arrive byte for byte, at the first attempt', async () => {
  const world = await createWorld();
  const task = await world.task();
  const bytes = randomBytes(LIMITS.attachmentBytes);
  const file = await task.workload.contents.upload(bytes, {
    name: 'résumé.pdf',
    mediaType: 'application/pdf',
  });
  const reply = await task.workload.send(call('notes.add', { file }));

  expect(reply.status).toBe('succeeded');
  expect(world.shop.received.length).toBe(1);
  const { content, ...label } = world.shop.received[0].body.file;
  expect(label).toEqual({ name: 'résumé.pdf', mediaType: 'application/pdf' });
  expect(content === bytes.toString('base64')).toBe(true);
  expect((await world.record(reply)).decisions).toHaveLength(2);
}, 60_000);

test('an upload is checked, counted and recorded, and serves only its own task', async () => {
  const world = await createWorld();
  const task = await world.task();
  const body = Buffer.from('figures');
  const other = digestBytes('other');
  for (const [options, detail] of [
    [{ path: other }, 'SHA-256 of the body'],
    [{ data: { digest: other } }, 'in the path'],
    [{ data: { size: 1 } }, 'data.size'],
    [{ data: { name: 'a' } }, 'unknown field data.name'],
    [{ type: 'writ.intent.v1' }, 'type'],
    [{ path: 'md5:1' }, 'digest'],
  ]) {
    expect(await put(world, task, body, options)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining(detail) },
    });
  }
  expect((await world.http('PUT', `/v1/contents/${digestBytes(body)}`, { body })).status).toBe(401);
  expect((await put(world, task, Buffer.alloc(LIMITS.attachmentBytes + 1))).status).toBe(413);
  expect(await sql('SELECT FROM content.contents WHERE tenant = $1', [world.tenant])).toEqual([]);

  const [file] = await Promise.all([upload(task, body), upload(task, body)]);
  await world.expectDenied(world.send(await world.task(), call('notes.add', { file })), 'content_missing');
  await world.expectDenied(
    world.send(task, call('notes.add', { file: { ...file, size: 1 } })),
    'content_missing',
  );
  const files = [file, await upload(await world.delegate(task), ''), file];
  expect((await world.send(task, call('notes.add', { files, text: '€' }))).status).toBe('succeeded');
  expect(world.shop.received[0].body.files.map(({ content }) => atob(content))).toEqual([
    'figures',
    '',
    'figures',
  ]);
  await eventually(async () => {
    const changes = await world.admin
      .changes({ kind: 'content', by: 'assistant', id: task.grant.task })
      .all();
    expect(changes).toMatchObject([{ action: 'uploaded', by: 'assistant', after: { grant: task.grant.id } }]);
    expect(changes[0].after).not.toHaveProperty('size');
  });

  // As if it had uploaded all but ten bytes of its quota.
  await sql(`INSERT INTO policy.uploads VALUES ($1, 'earlier', $2, $3, now() + interval '1h')`, [
    task.grant.task,
    world.tenant,
    LIMITS.uploadBytesPerTask - body.length - 10,
  ]);
  const racing = await Promise.all(
    Array.from('abcdef', (letter) => put(world, task, Buffer.alloc(5, letter))),
  );
  expect(racing.map(({ status }) => status).sort()).toEqual([200, 200, 429, 429, 429, 429]);
  expect(await upload(task, body)).toEqual(file);

  await world.admin.revoke({ kind: 'task', id: task.grant.task, reason: 'Done' });
  await expect(upload(task, body)).rejects.toMatchObject(problem(403, 'forbidden', 'revoked'));
});

test('content that is damaged while its approval waits is not sent, and a new upload repairs it', async () => {
  const world = await createWorld();
  const task = await world.task();
  const intent = call('messages.send', { file: await upload(task, 'pay 10') });
  const held = await world.propose(task, intent);
  await sql(`UPDATE content.contents SET bytes = 'pay 99' WHERE tenant = $1`, [world.tenant]);
  await held.approve();
  await world.expectDenied(held.outcome, 'content_missing');

  await upload(task, 'pay 10');
  expect((await world.approved(task, intent)).status).toBe('succeeded');
  expect(atob(world.shop.received[0].body.file.content)).toBe('pay 10');
});

test('bytes are purged once no upload keeps them, and never under a new upload', async () => {
  const world = await createWorld();
  const [old, live] = [await world.task(), await world.task()];
  const shared = Array.from('abcdefgh');
  await Promise.all([...shared, 'alone'].map((text) => upload(old, text)));
  await upload(live, shared[0]);
  await sql(`UPDATE policy.uploads SET keep_until = now() - interval '1s' WHERE task = $1`, [old.grant.task]);

  const settings = { schema: 'policy', entities: [], migrations: [], bus: world.bus, onError: () => {} };
  const database = new Database({ url: connection().postgres, ...settings });
  await database.open();
  afterTest(() => database.close());
  const [first, ...rest] = shared.slice(1).map((text) => upload(live, text));
  await Promise.all([first.then(() => purgeContents(database)), ...rest]);

  const kept = await sql('SELECT bytes FROM content.contents WHERE tenant = $1 ORDER BY 1', [world.tenant]);
  expect(kept.map(({ bytes }) => String(bytes))).toEqual(shared);
});

test('writ preview and writ send attach files', async () => {
  const world = await createWorld();
  const cwd = temporaryDirectory();
  afterTest(() => rmSync(cwd, { recursive: true }));
  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('rep') };
  const writ = (command, input?) => launch(command.split(' '), { cwd, env, input }).finished;
  const terms = {
    agent: 'assistant',
    integration: 'helpdesk',
    purpose: 'File',
    maxEffect: 'write',
    expiresIn: '1h',
  };
  await writ('tasks create - --out task.json', JSON.stringify({ ...terms, permissions: on('order:*') }));
  writeFileSync(join(cwd, 'a.csv'), '1,2');

  const rest =
    'notes.add order=o-1 --grant task.json --json --attach file=a.csv;type=text/csv --attach files[]=a.csv';
  const { fingerprint } = JSON.parse((await writ(`preview ${rest}`)).stdout);
  expect(await writ(`send ${rest} --fingerprint ${fingerprint}`)).toMatchObject({ code: 0 });
  expect((await writ(`send ${rest} --attach file=a.csv`)).stderr).toContain('given twice');
  const sent = { name: 'a.csv', content: btoa('1,2') };
  expect(world.shop.received.map(({ body }) => body)).toEqual([
    { file: { ...sent, mediaType: 'text/csv' }, files: [{ ...sent, mediaType: 'application/octet-stream' }] },
  ]);
});

test("a resource's version goes as a conditional request", async () => {
  const world = await createWorld();
  const task = await world.task();
  world.shop.respond = ({ headers }, response) =>
    json(response, { id: 'x-1' }, headers['if-match'] === '"v2"' ? 200 : 412);
  expect(await world.send(task, call('labels.print', { text: 'v1' }))).toMatchObject({
    status: 'failed',
    reason: { code: 'resource_changed' },
  });
  expect((await world.send(task, call('labels.print', { text: 'v2' }))).status).toBe('succeeded');
  expect(world.shop.received.map(({ headers, body }) => [headers['if-match'], body])).toEqual([
    ['"v1"', {}],
    ['"v2"', {}],
  ]);
});
