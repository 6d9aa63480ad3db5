import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROUTE_LIST, ROUTES } from '#api';
import { ROLES, SERVICES } from '#contracts';
import { World } from '../e2e/support/world.js';
import { connection, stackDirectory, writ } from '../support/stack.js';
import { documentedOperations } from './documented.js';
import { exchange, parametersOf, wireOf, wrongAnswers } from './request.js';
import { PAGES } from './samples/gateway.js';
import { ENTRIES, isForPeople, SAMPLES } from './table.js';

/** Each service compares its own routes with the table as it starts. */
async function gatewayRoutes() {
  const { url } = connection();
  const env = {
    ...{ WRIT_DEVELOPMENT: 'true', WRIT_PORT: '0', WRIT_PUBLIC_URL: url, WRIT_OIDC_ISSUER: url },
    WRIT_KEYRING_FILE: join(stackDirectory(), 'keys/keyring.json'),
    WRIT_GATEWAY_KEY_FILE: join(stackDirectory(), 'keys/gateway.json'),
    ...Object.fromEntries(SERVICES.map((service) => [`WRIT_${service.toUpperCase()}_URLS`, url])),
  };
  const listed = await writ([], { entry: 'test/routes/list-routes.js', env });
  expect(listed).toMatchObject({ code: 0 });
  return JSON.parse(listed.stdout);
}

test('the gateway answers only declared routes and pages, and the samples say what each id gets in another tenant', async () => {
  const own = [
    ...ROUTE_LIST.flatMap(({ key, service }) => (service === 'gateway' ? key : [])),
    ...Object.keys(PAGES),
  ];
  expect((await gatewayRoutes()).sort()).toEqual(
    own.map((key) => key.replace('POST /mcp', 'ALL /mcp')).sort(),
  );
  expect(Object.keys(SAMPLES).filter((key) => !(key in ROUTES))).toEqual([]);
  const withIds = ENTRIES.filter((entry) => isForPeople(entry) && parametersOf(entry.route).length > 0);
  expect(withIds.filter(({ elsewhere }) => !elsewhere)).toEqual([]);
});

test('the OpenAPI document has every route but the pages, each with the roles that docs/api records', async () => {
  const operations = await documentedOperations(connection().url);
  const { paths: recorded } = JSON.parse(readFileSync('docs/api/openapi.json', 'utf8'));
  const routes = ENTRIES.filter(({ route }) => !/^GET \/(console|$)|\*/.test(route));
  expect([...operations.keys()].sort()).toEqual(routes.map(({ route }) => route).sort());
  for (const { route, who } of routes.filter(
    (entry) => isForPeople(entry) && !entry.route.includes('/scim/'),
  )) {
    const { security } = operations.get(route);
    const [method, path] = route.split(' ');
    expect([route, security]).toEqual([route, recorded[path]?.[method.toLowerCase()]?.security]);
    const roles = security.flatMap(({ person }) => person);
    expect([route, ...roles.sort()]).toEqual([route, ...(who === 'person' ? [] : who.toSorted())]);
  }
});

test('every route for people refuses no token, a forged token and all the other roles, and admits each of its own', async () => {
  const world = new World();
  const tokens = new Map();
  const tokenWith = (roles) =>
    tokens.get(String(roles)) ?? tokens.set(String(roles), world.token('rep', { roles })).get(String(roles));
  // The claims of a token with every role, under the signature of one with none.
  const [all, none] = [await tokenWith([...ROLES]), await tokenWith([])].map((token) => token.split('.'));
  const forged = [all[0], all[1], none[2]].join('.');

  const calls = ENTRIES.filter(isForPeople).flatMap(({ route, who, sample }) => {
    // The gateway reads this body before it asks who sent it.
    const content = route === 'POST /v1/mcp-tokens' ? sample() : {};
    const others = who === 'person' ? [] : [ROLES.filter((role) => !who.includes(role))];
    return [
      { refusal: 401 },
      { refusal: 401, token: forged },
      ...others.map((roles) => ({ refusal: 403, token: tokenWith(roles) })),
      ...(who === 'person' ? [] : who.map((role) => ({ token: tokenWith([role]) }))),
    ].map((call) => ({ route, content, ...call }));
  });
  const send = async ({ route, content, token }) =>
    exchange(world.url, wireOf(route, await content, { token: await token }));
  expect(
    await wrongAnswers(calls, send, ({ status }, { refusal }) =>
      refusal ? status === refusal : status < 500 && ![401, 403].includes(status),
    ),
  ).toEqual([]);
});
