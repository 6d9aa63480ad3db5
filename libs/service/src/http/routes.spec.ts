import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { Controller, Get, Module } from '@nestjs/common';
import { PROBES, ROUTE_LIST } from '#api';
import { LIMITS } from '#contracts';
import { AccessTokens } from './access-tokens.js';
import { SignIns } from './access.guard.js';
import { createApp } from './create-app.js';

const ENVIRONMENT = {
  WRIT_OIDC_ISSUER: 'http://127.0.0.1:1',
  WRIT_BODY_MEMORY_MIB: 25,
  WRIT_REQUEST_RATE: { calls: 4, per: '1d' },
};

function echo({ caller, params, query, body, signed }) {
  signed.meter?.('acme workloads');
  return { user: caller?.user, params, query, body };
}

const ECHOES = Object.fromEntries(
  ROUTE_LIST.filter(({ service, key }) => service === 'approvals' || key in PROBES).map(({ key }) => [
    key,
    echo,
  ]),
);

function controllerOf(routes: object) {
  @Controller()
  class Handling {
    readonly routes = routes;
  }
  return Handling;
}

function approvalsWith(...controllers) {
  @Module({ controllers, providers: [{ provide: SignIns, useValue: { admit: () => undefined } }] })
  class Root {}
  return createApp('approvals', { module: Root }, ENVIRONMENT, console);
}

@Controller()
class Stray {
  @Get('v1/approvals/all')
  all() {
    return [];
  }
}

const { holderOf } = AccessTokens.prototype;
beforeAll(() => {
  AccessTokens.prototype.holderOf = async (token) => ({
    tenant: 'acme',
    user: 'ann',
    mayApprove: token === 'console',
  });
});
afterAll(() => void (AccessTokens.prototype.holderOf = holderOf));

const { 'GET /v1/plans': plans, ...allButOne } = ECHOES;

test.each([
  ['GET /v1/plans has no handler', [controllerOf(allButOne)]],
  ['GET /v1/plans has a second handler', [controllerOf(ECHOES), controllerOf({ 'GET /v1/plans': plans })]],
  [
    "GET /v1/me has a second handler, or is another service's",
    [controllerOf({ ...ECHOES, 'GET /v1/me': echo })],
  ],
  ['Stray.all is not a declared route', [controllerOf(ECHOES), Stray]],
])('a service does not start if %s', async (fault, controllers) => {
  await expect(approvalsWith(...controllers)).rejects.toThrow(fault);
});

test('a request is refused for its token, its client, its id and then its body, and otherwise arrives parsed', async () => {
  const app = await approvalsWith(controllerOf(ECHOES)).then((created) => created.init());
  const approve = (token, id, payload) =>
    app.inject({
      method: 'POST',
      url: `/v1/plans/${id}/approve`,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      payload,
    });
  const [id, vote] = [randomUUID(), { fingerprint: `sha256:${'0'.repeat(64)}` }];
  try {
    const answers = await Promise.all([
      approve(undefined, 'x', {}),
      approve('helpdesk', 'x', {}),
      approve('console', 'x', {}),
      approve('console', id, {}),
      approve('console', id, { comment: 'x'.repeat(LIMITS.requestBytes) }),
      approve('console', id.toUpperCase(), vote),
    ]);
    expect(answers.map(({ statusCode }) => statusCode)).toEqual([401, 403, 404, 400, 413, 200]);
    expect(answers.at(-1).json()).toEqual({ user: 'ann', params: { id }, body: vote });
  } finally {
    await app.close();
  }
});

test('people and workloads each have a rate, which neither a refused caller nor an unmetered route spends', async () => {
  const app = await approvalsWith(controllerOf(ECHOES)).then((created) => created.init());
  const headers = { authorization: 'Bearer helpdesk' };
  const fiveTimes = async (method, url) => {
    const answers = await Promise.all([1, 2, 3, 4, 5].map(() => app.inject({ method, url, headers })));
    return answers.map(({ statusCode }) => statusCode).sort();
  };
  try {
    expect(await fiveTimes('POST', '/v1/consents')).toEqual([403, 403, 403, 403, 403]);
    expect(await fiveTimes('POST', '/v1/plans')).toEqual([200, 200, 200, 200, 429]);
    expect(await fiveTimes('GET', '/v1/plans')).toEqual([200, 200, 200, 200, 429]);
    expect(await fiveTimes('POST', '/v1/cancellations')).toEqual([200, 200, 200, 200, 200]);
    expect(await fiveTimes('DELETE', `/v1/plans/${randomUUID()}`)).toEqual([200, 200, 200, 200, 200]);
  } finally {
    await app.close();
  }
});
