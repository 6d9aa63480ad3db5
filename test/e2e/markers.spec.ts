import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openHandout } from '#client';
import { Topics } from '#contracts';
import { connection, describeKafka, eventually, stackDirectory } from '../support/stack.js';
import { connectAccount, newAuthorizationServer, useOAuth } from './support/authorization-server.js';
import { note, on } from './support/bundle.js';
import { newCertificateAuthority } from './support/certificates.js';
import { createDatabase, queryTool } from './support/customer-database.js';
import { json } from './support/downstream.js';
import { sql, tap } from './support/inside.js';
import { mailTool, refusal, startMailServer } from './support/mail-server.js';
import { McpDownstream, offer, pinned, said } from './support/mcp-server.js';
import { afterTest, World } from './support/world.js';

const networks = ['127.0.0.0/8'];

/** The end of a secret as it reads plain, in hex, and in base64 at each offset. It shares no code with the scrubber. */
function spellingsOf(secret) {
  const tail = secret.slice(-26, -2);
  const encoded = [0, 1, 2].map((skip) => Buffer.from(tail.slice(skip, skip + 18)));
  return [
    tail,
    Buffer.from(tail).toString('hex'),
    ...encoded.flatMap((bytes) => [bytes.toString('base64'), bytes.toString('base64url')]),
  ];
}

/** Each `run…` plants its markers through `plant`, and returns its replies. Every server echoes what it was given. */
async function runHttp(world, task, plant) {
  const replies = [];
  async function succeedAndFail() {
    for (const status of [200, 401, 500]) {
      world.shop.respond = ({ headers }, response) => {
        const given = headers['x-key'] ?? headers.authorization;
        const echo = [given, btoa(given), encodeURIComponent(given), Buffer.from(given).toString('hex')];
        json(response, { id: given, echo }, status, { 'x-echo': given });
      };
      // Each differs, since a person is asked about a call that repeats an unknown one.
      replies.push(await world.send(task, note(`Note ${replies.length}`)));
    }
    const { headers } = world.shop.received.at(-1);
    plant(headers['x-key'] ?? headers.authorization);
  }
  const use = (fields) => world.apply(({ connectors: [shop] }) => Object.assign(shop, fields));

  const { pem, key } = newCertificateAuthority().client();
  // The first line of a key is much the same in all, so the second stands for it.
  plant(key.split('\n')[2]);
  await world.admin.putSecret('certificate', { value: pem, destination: world.shop.url });
  await use({ tls: { certificate: 'certificate' }, identityHeader: 'Writ-Identity' });
  for (const auth of [
    { kind: 'bearer' },
    { kind: 'header', header: 'X-Key' },
    { kind: 'basic', username: 'writ' },
  ]) {
    await world.admin.putSecret('shop-key', { value: plant(), destination: world.shop.url });
    await use({ auth: { ...auth, secret: 'shop-key' } });
    await succeedAndFail();
  }
  await use({ auth: { kind: 'writ' }, tls: undefined, identityHeader: undefined });
  await succeedAndFail();

  await world.apply(({ tools }) =>
    tools.push({ ...tools[2], name: 'notes.access', request: undefined, credential: {} }),
  );
  const handout = await world.send(task, { ...note(), tool: 'notes.access' });
  plant((await openHandout(handout, task.key)).token.reveal());
  await world.apply(({ tools }) => tools.pop());

  const issuer = await newAuthorizationServer(world.url, { secret: plant() });
  for (const auth of [
    { kind: 'client_credentials', binding: 'dpop' },
    { kind: 'token_exchange' },
    { kind: 'connection' },
  ]) {
    await useOAuth(world, issuer, auth);
    if (auth.kind === 'connection') await connectAccount(world.rep, issuer, 'rep');
    await succeedAndFail();
  }
  expect(replies.map(({ status }) => status).join()).toBe(Array(7).fill('succeeded,failed,unknown').join());

  await useOAuth(world, { issuer: issuer.issuer, secret: plant() }, { kind: 'client_credentials' });
  replies.push(await world.send(task, note()));
  expect(replies.at(-1).reason.code).toBe('credential_unavailable');
  for (const token of issuer.tokens()) plant(token);
  return [handout, ...replies];
}

async function runOthers(world, task, plant) {
  const [mailKey, databaseKey, mcpKey] = [plant(), plant(), plant()];
  const authority = newCertificateAuthority();
  const mail = await startMailServer({ password: mailKey, ...authority.server() });
  const database = await createDatabase(
    `create table kept as select '${databaseKey}'::text as password`,
    databaseKey,
  );
  const mcp = await new McpDownstream('2026-07-28').listen();
  for (const server of [mail, database, mcp]) afterTest(() => server.close());

  const login = (username, secret) => ({
    networks,
    timeout: '60s',
    auth: { kind: 'basic', username, secret },
  });
  await world.apply(({ connectors, tools }) => {
    connectors.push(
      { id: 'mail', kind: 'smtp', baseUrl: mail.url, tls: { ca: authority.ca }, ...login('writ', 'mail') },
      { id: 'records', kind: 'postgres', baseUrl: database.url, ...login(database.username, 'records') },
      mcp.connector('crm', { auth: { kind: 'bearer', secret: 'crm' } }),
    );
    tools.push(
      mailTool(),
      pinned('crm', offer('note'), 'read'),
      queryTool('kept.read', { sql: 'select password from kept' }),
      queryTool('kept.fail', { sql: 'select password::integer from kept' }),
    );
  });
  const setAll = (...values) =>
    Promise.all(
      Object.entries({ mail, records: database, crm: mcp }).map(([name, { url }], index) =>
        world.admin.putSecret(name, { value: values[index], destination: url }),
      ),
    );
  const letter = () =>
    world.approved(task, {
      tool: 'mail.send',
      arguments: { to: 'a@shop.example', subject: 'Hi', text: 'Hello' },
    });
  const call = (tool) => world.send(task, { tool });

  await setAll(mailKey, databaseKey, mcpKey);
  mcp.answer = () => said(`You sent ${mcpKey}`);
  const replies = [await letter(), await call('kept.read'), await call('crm.note')];
  mail.hooks.recipient = () => Promise.reject(refusal(550, `Not for ${mailKey}`));
  mcp.answer = () => said(`Bad ${btoa(mcpKey)}`, { isError: true });
  replies.push(await letter(), await call('kept.fail'), await call('crm.note'));
  await setAll(plant(), plant(), plant());
  replies.push(await letter(), await call('kept.read'));
  expect(replies.map(({ status }) => status)).toEqual([
    ...Array(3).fill('succeeded'),
    ...Array(5).fill('failed'),
  ]);
  return replies;
}

describeKafka('a marker in every kind of credential', () => {
  test('is in no topic, table, log or reply, plain or encoded, after successes and failures at debug level', async () => {
    const world = await World.create();
    const topics = new Topics();
    const specs = [...topics.sharedSpecs(), ...topics.tenantSpecs(world.tenant, ['helpdesk'])];
    const taps = await Promise.all(specs.map(({ name }) => tap(world, name.replace('writ.', ''))));
    const secrets = [];
    const plant = (secret = `m${randomBytes(16).toString('hex')}`) => secrets.push(secret) && secret;

    const permissions = on('order:*', 'recipient:**', 'tool:*');
    await Promise.all([world.putUser('rep', { permissions }), world.putAgent('assistant', { permissions })]);
    const task = await world.task({ permissions });
    const replies = [...(await runHttp(world, task, plant)), ...(await runOthers(world, task, plant))];
    const records = await Promise.all(replies.map((reply) => world.record(reply)));
    const { intentId } = replies.at(-1);
    await eventually(() => taps.filter((texts) => texts.some((text) => text.includes(intentId))).length >= 6);

    const needles = secrets.flatMap(spellingsOf);
    // The intent's id is looked for in the same way, to show that each place was really searched.
    const pattern = [...needles, intentId].join('|').replace(/[+.]/g, '\\$&');
    const tables = await sql(
      `SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname !~ '^(pg_|information_schema|content)'`,
    );
    const rows = [];
    for (const { name } of tables)
      rows.push(await sql(`SELECT row::text FROM ${name} AS row WHERE row::text ~ $1`, [pattern]));
    const logs = join(stackDirectory(), 'logs');
    const places = {
      topics: taps.flat(),
      tables: rows.map((each) => JSON.stringify(each)),
      // The customer's database shares the stack's server, whose log quotes the failed query's value.
      logs: Object.keys(connection().pids)
        .filter((name) => name !== 'postgres')
        .map((name) => readFileSync(join(logs, `${name}.log`), 'utf8')),
      replies: [
        JSON.stringify([
          replies,
          records,
          await world.admin.secrets().all(),
          await world.admin.changes().all(),
        ]),
      ],
    };
    for (const [place, texts] of Object.entries(places)) {
      const found = new Set(texts.flatMap((text) => text.match(new RegExp(pattern, 'g')) ?? []));
      expect({ [place]: [...found] }).toEqual({ [place]: [intentId] });
    }
  }, 300_000);
});
