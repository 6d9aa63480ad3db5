import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Listing, Unreachable, WritClient, WritError } from '#client';
import { billingTenant, TASK, USER } from './billing-tenant.js';
import { mockServer } from './mock-server.js';

let tenant;
beforeAll(async () => void (tenant = await billingTenant()));
afterAll(() => tenant.close());

test('ids of any shape arrive as they are, and a list yields each once across pages', async () => {
  const ids = ['a/b', 'a%2Fb', 'who?x=1#y', 'auth0|17', 'naïve user', '...'];
  for (const id of ids) await tenant.admin.putUser(id, { active: true, permissions: [] });

  for (const id of ids) expect((await tenant.admin.user(id)).id).toBe(id);
  expect((await tenant.admin.users({ limit: 2 }).page()).items).toHaveLength(2);
  const listed = await tenant.admin.users({ limit: 2 }).all();
  expect(listed.map(({ id }) => id).sort()).toEqual([...ids, USER].sort());
});

test('a route with no named method is reached by its key', async () => {
  expect(await tenant.user.call('GET /v1/me')).toMatchObject({ user: USER });

  const metrics = await text(await tenant.user.stream('GET /metrics'));
  expect(metrics).toContain('# TYPE');

  const { workload } = await tenant.user.startTask(TASK);
  expect(await workload.call('POST /v1/introspections', {})).toMatchObject({ active: true });
});

test("an answer that does not fit the route's schema is refused", async () => {
  const server = await mockServer((_request, response) => response.end('{"items": [{}], "next": null}'));
  const listing = new WritClient({ url: server.url, token: 'token' }).list('GET /v1/users');
  await expect(listing.all()).rejects.toMatchObject({ status: 200, code: 'unexpected_answer' });
  await server.close();
});

test.each(['', '.', '..'])('the id "%s" is refused, since it would reach another route', async (id) => {
  await expect(tenant.admin.user(id)).rejects.toThrow('an id cannot be empty, . or ..');
});

test("a refusal carries the problem's status and code", async () => {
  const error = await tenant.user
    .putUser('other', { active: true, permissions: [] })
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WritError);
  expect(error).toMatchObject({ status: 403, code: 'forbidden' });
});

test('a redirect is not followed, and a closed port is named', async () => {
  const paths = [];
  const server = await mockServer((request, response) => {
    paths.push(request.url);
    response.writeHead(307, { location: '/elsewhere' }).end();
  });
  const client = new WritClient({ url: server.url, token: 'token' });
  await expect(client.bundle()).rejects.toMatchObject({ status: 307, code: 'unexpected_answer' });
  expect(paths).toEqual(['/v1/bundle']);

  await server.close();
  const error = await client.bundle().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Unreachable);
  expect(error.message).toContain(server.url);
});

test('a cursor that never advances is an error', async () => {
  const listing = new Listing(async () => ({ items: [1], next: 'same' }));
  await expect(listing.all()).rejects.toThrow('does not advance');
});
