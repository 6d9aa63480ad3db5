import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Http } from './http.js';
import { listMethod, method } from './shorthands.js';

/** Refuses every request, with a problem that quotes it. */
const server = createServer(async (request, response) => {
  const detail = `${request.method} ${request.url} ${await text(request)}`.trim();
  response.statusCode = 409;
  response.end(JSON.stringify({ type: 'about:blank', title: 'Conflict', status: 409, code: 'echo', detail }));
});
let http: Http;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  http = new Http(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
afterAll(() => void server.close());

const requestOf = (call: Promise<unknown>) => call.catch(({ message }) => message.replace(' (409 echo)', ''));

test('a method puts each id in one segment of the path, and sends the next argument as the body', async () => {
  const approve = method(http, 'POST /v1/plans/{id}/approve');
  expect(await requestOf(approve('a/b?c', { fingerprint: 'f' }))).toBe(
    'POST /v1/plans/a%2Fb%3Fc/approve {"fingerprint":"f"}',
  );
  await expect(approve('..', { fingerprint: 'f' })).rejects.toThrow('an id cannot be empty, . or ..');
});

test('a method whose route has no body ignores the further arguments that `map` passes', async () => {
  const calls = ['a'].map(method(http, 'POST /v1/approvals/{id}/cancel'));
  expect(await requestOf(calls[0])).toBe('POST /v1/approvals/a/cancel');
});

test('a list method takes its query after the ids, and needs none', async () => {
  const runs = listMethod(http, 'GET /v1/schedules/{id}/runs');
  expect(await requestOf(runs('s', { limit: 2 }).page('c'))).toBe(
    'GET /v1/schedules/s/runs?limit=2&cursor=c',
  );
  expect(await requestOf(runs('s').page())).toBe('GET /v1/schedules/s/runs');
});
