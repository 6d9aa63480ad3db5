import { describeKafka } from '../support/stack.js';
import { createDatabase, queryTool } from './support/customer-database.js';
import { afterTest, problem, World } from './support/world.js';

/** A tenant whose tools are these queries, by name. */
async function querying(schema, queries) {
  const database = await createDatabase(schema);
  afterTest(database.close);
  const world = await World.create(({ connectors, tools }) => {
    const auth = { kind: 'basic', username: database.username, secret: 'records' };
    const networks = ['127.0.0.0/8'];
    connectors.push({
      id: 'records',
      kind: 'postgres',
      baseUrl: database.url,
      networks,
      auth,
      timeout: '60s',
    });
    tools.push(...Object.entries(queries).map(([name, query]) => queryTool(name, query)));
  });
  await world.admin.putSecret('records', { value: database.password, destination: database.url });
  const { workload } = await world.task();
  return { world, database, call: (tool) => workload.send({ tool, arguments: {} }) };
}

describeKafka('a query', () => {
  test('is not run by a role that row security does not bind', async () => {
    const { database, call } = await querying(
      `create table notes as select 'rep' as owner union select 'boss';
       alter table notes enable row level security;
       create policy own on notes using (owner = current_setting('writ.user'))`,
      { list: { sql: 'select owner from notes' } },
    );
    const role = database.username;
    const refusal = (words) => ({
      status: 'failed',
      reason: { code: 'destination_refused', message: expect.stringContaining(words) },
    });
    for (const [change, outcome] of [
      [`alter role ${role} superuser`, refusal('superuser')],
      [`alter role ${role} nosuperuser bypassrls`, refusal('BYPASSRLS')],
      [
        `alter role ${role} nobypassrls; alter table notes owner to ${role}`,
        refusal('FORCE ROW LEVEL SECURITY'),
      ],
      ['alter table notes force row level security', { result: { body: { rows: [{ owner: 'rep' }] } } }],
    ]) {
      await database.sql(change);
      expect(await call('list')).toMatchObject(outcome);
    }
  });

  test('gets nothing through a view that bypasses row security, and other views work', async () => {
    const bypassing = {
      direct: { sql: 'select owner from every_note', maxRows: 1 },
      nested: { sql: 'select owner from outer_view' },
      function: { sql: 'select owners() as owner' },
      write: { sql: 'delete from every_note', writes: true },
    };
    const { database, call } = await querying(
      `create table notes as select 'rep' as owner union select 'boss';
       alter table notes enable row level security;
       create policy own on notes using (owner = current_setting('writ.user'));
       create view every_note with (check_option = local) as table notes;
       create view outer_view as table every_note;
       create function owners() returns setof text language plpgsql as 'begin return query table every_note; end';
       create table staff as select 'rep' as owner; create view all_staff as table staff`,
      {
        ...bypassing,
        table: { sql: 'table notes' },
        unsecured: { sql: 'table all_staff' },
        huge: { sql: 'select repeat(owner, 2000000) from every_note' },
      },
    );
    const refusal = {
      status: 'failed',
      reason: { code: 'destination_refused', message: expect.stringMatching(/every_note.*security_invoker/) },
    };
    const own = { status: 'succeeded', result: { body: { rows: [{ owner: 'rep' }] } } };
    for (const tool of Object.keys(bypassing)) {
      const outcome = await call(tool);
      expect([tool, outcome]).toMatchObject([tool, refusal]);
      expect(JSON.stringify(outcome)).not.toContain('boss');
    }
    expect(await call('huge')).toMatchObject({ status: 'failed', reason: { code: 'limit_exceeded' } });
    expect(await database.sql('table notes')).toHaveLength(2);
    expect([await call('table'), await call('unsecured')]).toMatchObject([own, own]);

    for (const [change, outcome] of [
      [
        'alter view every_note owner to pg_database_owner; alter table notes owner to pg_database_owner',
        refusal,
      ],
      ['alter table notes force row level security', own],
      ['alter view every_note owner to current_user', refusal],
      ['alter view every_note set (security_invoker = on)', own],
    ]) {
      await database.sql(change);
      expect([change, await call('nested')]).toMatchObject([change, outcome]);
    }
  });

  test('changes no more than maxRows of a table, by whatever means', async () => {
    const tooMany = {
      procedure: 'call wipe()',
      function: 'select wiped()',
      truncation: 'call empty()',
      cascade: 'delete from folders',
      deferred: 'insert into requests values (1)',
    };
    const within = 'with old as (select min(id) id from notes) delete from notes where id in (table old)';
    const { world, database, call } = await querying(
      `create table folders (id int primary key); insert into folders values (1);
       create table notes (id int, folder int references folders on delete cascade);
       insert into notes select n, 1 from generate_series(1, 5) n;
       create table requests (id int); create table history (id int);
       create procedure wipe() language sql as 'delete from notes';
       create procedure empty() language sql as 'truncate notes';
       create function wiped() returns void language sql as 'delete from notes';
       create function late() returns trigger language plpgsql as 'begin delete from notes; return null; end';
       create constraint trigger late after insert on requests initially deferred for each row execute function late();
       create function log() returns trigger language plpgsql as 'begin insert into history values (old.id); return null; end';
       create trigger log after delete on notes for each row execute function log()`,
      Object.fromEntries(
        Object.entries({ ...tooMany, within }).map(([name, sql]) => [
          name,
          { sql, writes: true, maxRows: 1 },
        ]),
      ),
    );
    for (const tool of Object.keys(tooMany))
      expect([tool, await call(tool)]).toMatchObject([
        tool,
        { status: 'failed', reason: { code: 'limit_exceeded' } },
      ]);
    expect(await call('within')).toMatchObject({ status: 'succeeded', result: { body: { count: 1 } } });
    expect(await database.sql('select id from notes order by id')).toEqual(
      [2, 3, 4, 5].map((id) => ({ id })),
    );

    const sql = 'with gone as (delete from notes returning id) select count(*) from gone';
    for (const writes of [false, true]) {
      await expect(
        world.apply(({ tools }) => tools.push(queryTool('hidden', { sql, writes }))),
      ).rejects.toMatchObject(problem(400, 'invalid_request', 'must not delete inside a with clause'));
    }
  });
});
