// The connector by itself, against the stack's PostgreSQL. mail-and-queries.spec.ts takes it through the whole line.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { PostgresSender } from '../../libs/connectors/src/postgres/sending/sender.js';
import { aConnectorCall } from '../support/connector-calls.js';
import { describeKafka } from '../support/stack.js';
import { newCertificateAuthority } from './support/certificates.js';
import { createDatabase, queryTool, startDatabaseProxy } from './support/customer-database.js';

const SCHEMA = `
  create table notes (id int unique deferrable initially deferred, text text);
  insert into notes select n, 'old' from generate_series(1, 5) n;
  create function wipe() returns void language sql as 'delete from notes'`;
const INSERT = { sql: 'insert into notes values ($1) returning id', parameters: ['a'], writes: true };

describeKafka('the postgres connector', () => {
  let database;
  const closers = [];
  beforeAll(async () => void (database = await createDatabase(SCHEMA)));
  afterAll(async () => {
    for (const each of [...closers, database]) await each.close();
  });

  const proxy = async (options) => closers[closers.push(await startDatabaseProxy(database, options)) - 1];
  const idsAt = async (id) => (await database.sql('select id from notes where id = $1', [id])).length;

  function connectorCallFor(query, args = {}, connector = {}, fields = {}) {
    const { url: baseUrl, username, password } = database;
    const auth = { kind: 'basic', secret: 'key' };
    return aConnectorCall(
      { kind: 'postgres', baseUrl, networks: ['127.0.0.0/8'], auth, timeout: '60s', ...connector },
      queryTool('query', typeof query === 'string' ? { sql: query } : query),
      args,
      { login: { username, password }, ...fields },
    );
  }
  const run = (...call) => new PostgresSender().send(connectorCallFor(...call));
  const rowsOf = async (...call) => (await run(...call)).result.body.rows;

  test("values are exact, whatever the role's defaults", async () => {
    for (const setting of [`datestyle = 'German'`, `timezone = 'Asia/Tokyo'`, `bytea_output = 'escape'`])
      await database.sql(`alter role ${database.username} set ${setting}`);
    const columns = {
      '9007199254740993': '9007199254740993',
      '0.10': '0.10',
      '7': 7,
      '0.1::float8': 0.1,
      "'NaN'::float8": 'NaN',
      true: true,
      'null::int': null,
      "date '2030-01-31'": '2030-01-31',
      "timestamptz '2030-01-31 10:00:00.123456+01'": '2030-01-31 09:00:00.123456+00',
      "'\\x00ff'::bytea": '\\x00ff',
      [`'{"a": [1]}'::jsonb`]: { a: [1] },
      "'[9007199254740993]'::jsonb": '[9007199254740993]',
      'array[[9007199254740993, null]]': [['9007199254740993', null]],
    };
    const [row] = await rowsOf(`select ${Object.keys(columns).map((sql, index) => `${sql} as c${index}`)}`);
    expect(Object.values(row)).toEqual(Object.values(columns));
  });

  test('arguments stay values', async () => {
    const a = [`'; delete from notes; --`, '"\\,{}', 'NULL', null];
    const query = {
      sql: 'select $1::text[] a, $2::jsonb b, $3::text c',
      parameters: ['a', { json: 'a' }, 'b'],
    };
    expect(await rowsOf(query, { a, b: a[0] })).toEqual([{ a, b: a, c: a[0] }]);
  });

  test('a read cannot write, and leaves nothing for the next call', async () => {
    expect(await run('select wipe()')).toMatchObject({
      kind: 'refused',
      result: { body: { code: '25006' } },
    });
    expect(await idsAt(1)).toBe(1);
    expect((await run({ sql: 'select 1 into temp kept', writes: true })).kind).toBe('succeeded');
    expect(await rowsOf(`select to_regclass('kept') kept`)).toEqual([{ kept: null }]);
  });

  test('a stored query that a bundle could no longer hold is not run', async () => {
    const { url, sockets } = await proxy();
    const connectorCall = connectorCallFor({ sql: 'select 1', writes: true }, {}, { baseUrl: url });
    connectorCall.tool.definition.query.sql =
      'with gone as (delete from notes returning id) select count(*) from gone';
    expect(await new PostgresSender().send(connectorCall)).toMatchObject({
      kind: 'refused',
      reason: { message: expect.stringContaining('must not delete inside a with clause') },
    });
    expect(sockets).toEqual([]);
  });

  test('a read stops at its caps, and stays JSON', async () => {
    // The fifth row would fail, were it ever computed.
    const few = await run({ sql: 'select 12 / (5 - n) n from generate_series(1, 9) n', maxRows: 2 });
    expect(few.result).toMatchObject({ body: { rows: [{ n: 3 }, { n: 4 }] }, truncated: true });
    expect((await run({ sql: 'values (1), (2)', maxRows: 2 })).result.truncated).toBe(false);

    const wide = await run(`select repeat('x', 100000) from generate_series(1, 50)`);
    const huge = await run(`select repeat('x', n) x from unnest(array[1, 30000000]) n`);
    expect([wide.result.body.rows.length, wide.result.truncated]).toEqual([2, true]);
    expect(huge.result).toMatchObject({ body: { rows: [{ x: 'x' }] }, truncated: true });

    expect(await run({ sql: 'select pg_sleep(50)', timeout: '1s' })).toMatchObject({
      kind: 'refused',
      reason: { message: expect.stringContaining('too long') },
    });
  });

  test.each(['', 'returning id'])('a write of too many rows is rolled back (%s)', async (returning) => {
    const answer = await run({
      sql: `update notes set text = 'new' ${returning}`,
      writes: true,
      maxRows: 2,
    });
    expect(answer).toMatchObject({ kind: 'refused', reason: { code: 'limit_exceeded' } });
    expect(await database.sql(`select from notes where text = 'new'`)).toEqual([]);
  });

  test('errors are refusals that quote no secret, even the one that COMMIT raises', async () => {
    const answers = [
      await run(INSERT, { a: database.password }),
      await run(INSERT, { a: 1 }),
      await run('select 1 a, 2 a'),
      await run('select 1', {}, {}, { login: { username: database.username, password: 'wrong' } }),
    ];
    expect(answers).toMatchObject(
      Array(4).fill({ kind: 'refused', reason: { code: 'downstream_rejected' } }),
    );
    expect(answers.map(({ result }) => result?.body.code)).toEqual(['22P02', '23505', undefined, undefined]);
    expect(JSON.stringify(answers)).not.toMatch(new RegExp(`${database.password}|${database.username}`));
  });

  test.each([
    ['insert into', 'refused', 20, 0],
    ['commit', 'doubtful', 21, 1],
  ])('a connection cut after %s is %s', async (cutAfter, kind, id, count) => {
    const { url } = await proxy({ cutAfter });
    expect((await run(INSERT, { a: id }, { baseUrl: url })).kind).toBe(kind);
    expect(await idsAt(id)).toBe(count);
  });

  test('the statement is not sent once sendBy has passed', async () => {
    const { url, sent } = await proxy();
    const connectorCall = Object.defineProperty(
      connectorCallFor(INSERT, { a: 30 }, { baseUrl: url }),
      'sendBy',
      {
        get: () => (Buffer.concat(sent).includes('begin') ? 0 : Infinity),
      },
    );
    expect(await new PostgresSender().send(connectorCall)).toEqual({ kind: 'stale' });
    expect(Buffer.concat(sent).includes('insert')).toBe(false);
  });

  test('TLS is verified against the host, and required once the bundle names it', async () => {
    const authority = newCertificateAuthority();
    const tls = { ca: authority.ca };
    const { key, cert } = authority.client();
    const mutual = await proxy({ tls: { ...authority.server(), ...tls, requestCert: true } });
    const connector = { baseUrl: mutual.url.replace('127.0.0.1', 'localhost'), tls };
    let peer;
    const connectorCall = connectorCallFor('select 1', {}, connector, { certificate: { key, cert } });
    Object.defineProperty(connectorCall, 'sendBy', {
      get: () => ((peer = mutual.sockets[1]?.getPeerCertificate().subject.CN), Infinity),
    });
    expect([(await new PostgresSender().send(connectorCall)).kind, peer]).toEqual(['succeeded', 'writ']);

    for (const [offered, wanted] of [
      [authority.server(['other.example']), tls],
      [authority.server(), undefined],
      [undefined, tls],
    ]) {
      const { url, sent } = await proxy({ tls: offered });
      expect(await run('select 1', {}, { baseUrl: url, ...(wanted && { tls: wanted }) })).toMatchObject({
        kind: 'unsent',
        reason: { message: expect.stringContaining('TLS') },
      });
      expect(sent).toEqual([]);
    }
  });

  test('plaintext asks for no TLS', async () => {
    expect(await rowsOf('select 1 n', {}, { plaintext: true })).toEqual([{ n: 1 }]);
  });

  test('no connection is made outside the networks', async () => {
    const { url, sockets } = await proxy();
    for (const baseUrl of [url, url.replace('127.0.0.1', 'localhost')])
      expect((await run('select 1', {}, { baseUrl, networks: [] })).reason.code).toBe('destination_refused');
    expect(sockets).toEqual([]);
  });

  test("the machine's PG variables count for nothing", async () => {
    const variables = {
      PGOPTIONS: '-c search_path=other',
      PGSSLMODE: 'require',
      PGPASSWORD: database.password,
    };
    const before = process.env;
    process.env = { ...before, ...variables };
    try {
      expect(await rowsOf('select current_schema')).toEqual([{ current_schema: 'public' }]);
      const login = { username: database.username, password: '' };
      expect((await run('select 1', {}, {}, { login })).kind).not.toBe('succeeded');
    } finally {
      process.env = before;
    }
  });

  test('a way to sign in that the driver does not know is a failure, and no crash', async () => {
    const gssapi = Buffer.from('520000000800000007', 'hex');
    const server = createServer((socket) =>
      socket.on('error', () => {}).on('data', ({ length }) => socket.write(length === 8 ? 'N' : gssapi)),
    );
    closers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const baseUrl = `postgres://127.0.0.1:${server.address().port}/shop`;
    expect((await run('select 1', {}, { baseUrl })).kind).toBe('unsent');
  });
});
