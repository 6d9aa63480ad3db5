import { expect, it } from '@jest/globals';
import pg from 'pg';
import { isExposed, postgresSettings } from './tls.js';

it.each([
  ['https://login.example', false],
  ['http://127.0.0.1:8080', false],
  ['http://127.9.9.9', false],
  ['http://[::1]', false],
  ['http://[::ffff:127.0.0.1]', false],
  ['http://LOCALHOST', false],
  ['http://login.example', true],
  ['http://10.0.0.1', true],
  ['http://127.0.0.1.example', true],
  ['http://localhost.example', true],
  ['http://localhost@login.example', true],
])('%s is exposed: %s', (url, exposed) => expect(isExposed(url)).toBe(exposed));

it.each([
  ['db.example/writ', {}, true],
  ['10.0.0.1/writ?ssl=0', {}, true],
  ['db.example/writ?sslmode=', { PGSSLMODE: 'allow' }, true],
  ['localhost/writ?host=db.example', {}, true],
  ['localhost/writ?sslmode=verify-full', {}, true],
  ['db.example/writ?sslmode=disable', {}, false],
  ['db.example/writ', { PGSSLMODE: 'disable' }, false],
  ['localhost/writ', {}, false],
  ['[::1]:5432/writ', {}, false],
  ['%2Frun%2Fpostgresql/writ', {}, false],
])('the database at %s, with %j, needs TLS: %s', (place, variables, needsTls) => {
  const { ssl, password } = new pg.Client(postgresSettings(`postgres://writ:p%40ss@${place}`, variables));
  expect([ssl, password]).toEqual([needsTls && {}, 'p@ss']);
});
