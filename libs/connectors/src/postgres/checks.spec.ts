import { describe, expect, it } from '@jest/globals';
import { exactArguments } from '#domain';
import { aConnectorCall } from '../../../../test/support/connector-calls.js';
import { parametersOf } from './parameters.js';

const CONNECTOR = {
  kind: 'postgres',
  baseUrl: 'postgres://db.example/shop',
  auth: { kind: 'basic', secret: 's' },
};

function parameters(query, args = {}, connector = {}, fields = {}) {
  const tool = {
    ...{ name: 'query', connector: 'db', category: 'read', scope: 'query', query },
    arguments: { type: 'object', properties: { a: {}, tenant: {} } },
    ...fields,
  };
  const connectorCall = aConnectorCall({ ...CONNECTOR, ...connector }, tool, args);
  return parametersOf(
    connectorCall.tool.definition.query,
    connectorCall.effect,
    exactArguments(connectorCall.effect),
  );
}

describe('a query tool', () => {
  it.each([
    'SELECT 1;',
    `select ';', ";$2", E'\\';', $$;$3$$, $x$ $$; $x$, a$1 -- ; $4`,
    '/* a /* b */ ; commit */ (select 1)',
    'with t as (select 1) table t',
    'with update as (select 1), delete(insert) as (values (1)) select insert, count(update) from delete',
    'with t as (select delete from u for update) select * from t, f() as (update int)',
    `with "delete" as (select 'insert into') table "delete"`,
    'values (1)',
    'table t',
    'select 1 /* ; never closed',
    'select $$ ; never closed',
    'select $tag1$ ; $tag1$',
    `select e'it''s \\'; ok'`,
    'select my_set_config, set_configs, é$1',
  ])('takes %s', (sql) => expect(parameters({ sql })).toEqual([]));

  it.each([
    [{ sql: 'select 1; select 2' }, 'query.sql: must be one statement'],
    ...['-- a\n', '/* a */', '$$ a $$', '"a"'].map((quoted) => [
      { sql: `select ${quoted}; select 2` },
      'one statement',
    ]),
    ...['set_config', 'query_to_xmlschema', 'ts_stat', 'dblink', 'dblink_exec', 'crosstab', 'crosstab2'].map(
      (name) => [{ sql: `select ${name}()` }, `must not call ${name}`],
    ),
    ...[
      'with a as (delete from t returning id) select * from a',
      'WITH a AS NOT MATERIALIZED(/* */ UPDATE t SET n = 1) values (1)',
      'with a as (select 1), "b"(n) as (insert into t values (1) returning n) update u set n = 1',
      'with a as (with b as (select 1) delete from t) select 1',
      '(with a as (merge into t using u on true when matched then delete) select 1)',
    ].flatMap((sql) => [false, true].map((writes) => [{ sql, writes }, 'inside a with clause'])),
    [{ sql: 'with a as (select 1) delete from t' }, 'ends in delete, so it needs writes: true'],
    [{ sql: `select pg_catalog."set_config"('role', 'x', true)` }, 'must not call set_config'],
    [{ sql: String.raw`select U&"set\005fconfig"()` }, 'must not spell a name with U&'],
    [{ sql: `select e''\n'\\'', set_config(), ''` }, 'must not call set_config'],
    [{ sql: `update pg_settings set setting = 'x'`, writes: true }, 'must not use pg_settings'],
    ...['pg_terminate_backend', 'lo_export', 'pg_stat_reset_shared', 'pg_drop_replication_slot'].map(
      (name) => [{ sql: `select ${name}(1)` }, `calls ${name}, so it needs writes: true`],
    ),
    [{ sql: 'select $10' }, 'uses $10, which'],
    [{ sql: 'select $1', parameters: [{ json: 'b' }] }, 'no argument "b"'],
    [{ sql: `select '\\'; commit --'` }, 'one statement'],
    [{ sql: '/* /* */ select */ commit' }, 'must begin with'],
    [{ sql: '' }, 'must begin with select, with, values, table, insert, update, delete, merge, call'],
    [{ sql: 'delete from t' }, 'needs writes: true'],
    [{ sql: 'delete from t', writes: true }, 'category: cannot be read'],
    [{ sql: 'select $1' }, 'not in parameters'],
    [{ sql: 'select 1', parameters: [{ writ: 'tenant' }] }, 'does not use $1'],
    [{ sql: 'select $1', parameters: ['b'] }, 'no argument "b"'],
    [{ sql: `select query_to_xml($1, true, true, '')`, parameters: ['a'] }, 'must not call query_to_xml'],
  ])('is refused with %j', (query, message) => expect(() => parameters(query)).toThrow(message));

  it.each([
    [{ auth: { kind: 'none' } }, 'connector: must have auth of the kind basic, which names the role'],
    [{ baseUrl: 'postgres://db.example' }, 'connector: must have a baseUrl like'],
    [{ baseUrl: 'postgres://db.example/shop/more' }, 'baseUrl like'],
  ])('leaves nothing for the driver to default: %j', (connector, message) =>
    expect(() => parameters({ sql: 'select 1' }, {}, connector)).toThrow(message),
  );

  it("binds the grant's identity, whatever the arguments are called", () => {
    const bound = [{ writ: 'tenant' }, 'tenant', { writ: 'user' }, { writ: 'agent' }, 'a'];
    const query = { sql: 'select $1, $2, $3, $4, $5', parameters: bound };
    expect(parameters(query, { tenant: 'rival' })).toEqual(['acme', 'rival', 'alice', 'bot', null]);
  });

  it('may write if it says so', () => {
    const fields = { category: 'write', result: { rows: '/rows' } };
    expect(
      parameters(
        { sql: 'delete from t', writes: true },
        {},
        { baseUrl: 'postgres://db.example/shop/' },
        fields,
      ),
    ).toEqual([]);
  });

  it.each([
    [{ attachments: ['a'] }, 'attachments: do not go with a query'],
    [{ result: { rows: '/items' } }, 'result.rows: is always /rows for a query'],
  ])('is refused beside %j', (fields, message) =>
    expect(() => parameters({ sql: 'select 1' }, {}, {}, fields)).toThrow(message),
  );

  it.each([
    ['text', 'text', '"text"'],
    [null, null, 'null'],
    [{ b: 1 }, '{"b":1}', '{"b":1}'],
    [[[1, null], ['"\\']], String.raw`{{"1",NULL},{"\"\\"}}`, String.raw`[[1,null],["\"\\"]]`],
  ])('sends %j as %s, or as the JSON %s', (a, text, json) => {
    expect(parameters({ sql: 'select $1, $2', parameters: ['a', { json: 'a' }] }, { a })).toEqual([
      text,
      json,
    ]);
  });

  it('refuses a NUL before there is an effect', () => {
    const query = { sql: 'select $1', parameters: ['a'] };
    const tool = {
      name: 'query',
      connector: 'db',
      category: 'read',
      scope: 'query',
      query,
      arguments: { properties: { a: {} } },
    };
    expect(() => aConnectorCall(CONNECTOR, tool, { a: '\0' })).toThrow('holds a NUL');
  });

  it('refuses a NUL by name', () =>
    expect(() => parameters({ sql: 'select $1', parameters: ['a'] }, { a: ['\0'] })).toThrow('arguments.a'));
});
