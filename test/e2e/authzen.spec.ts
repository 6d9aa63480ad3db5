import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { MOST_EVALUATIONS } from '#contracts';
import { on, reviews } from './support/bundle.js';
import { problem, World } from './support/world.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const REP = { type: 'user', id: 'rep' };
const order = (id) => ({ type: 'order', id });
const question = (subject, name, properties = {}) => ({
  subject,
  action: { name, properties },
  resource: order('o-1'),
});
const refused = (code, more = {}) => ({ decision: false, context: { reason: { code }, ...more } });

async function enforcer(world) {
  const token = await world.token('gate', { roles: ['enforcer'] });
  return (path, body, headers = {}) =>
    world.http('POST', `/access/v1/${path}`, { token, body, headers: { ...JSON_TYPE, ...headers } });
}

test('a person is judged directly, and a grant with its floor and its exposure, as of now', async () => {
  const world = await World.create((bundle) =>
    bundle.rules.push(
      { id: 'large', tools: ['refunds.create'], when: 'money.minor > 5000', then: 'require_approval' },
      { id: 'few', tools: ['orders.get'], then: 'oblige', obligations: { maxRows: 1 } },
    ),
  );
  const ask = (...parts) => world.admin.authzen.evaluate(question(...parts));
  const task = await world.task();
  const grant = { type: 'grant', id: task.grant.id };

  expect(await ask(REP, 'refunds.create', { amount: '50', unnamed: 1 })).toEqual({ decision: true });
  expect(await ask(REP, 'refunds.create', { amount: '51' })).toMatchObject(
    refused('approval_required', { decidedBy: { name: 'large' } }),
  );
  expect(await ask(REP, 'orders.get')).toMatchObject(
    refused('obligation_unmet', { obligations: { maxRows: 1 } }),
  );
  expect(await ask(REP, 'absent\0')).toMatchObject(refused('unknown_tool'));
  expect(await ask({ ...REP, type: 'agent' }, 'notes.add')).toMatchObject(refused('invalid_intent'));
  expect(await ask(grant, 'refunds.create', { amount: '1' })).toMatchObject(
    refused('approval_required', { decidedBy: { layer: 'floor' } }),
  );
  expect(await ask(grant, 'notes.add')).toEqual({ decision: true });
  expect(world.shop.received).toEqual([]);

  const stranger = await world.signIn('gate', { roles: ['enforcer'], tenant: 'elsewhere' });
  expect(await stranger.authzen.evaluate(question(grant, 'notes.add'))).toMatchObject(
    refused('outside_authority'),
  );
  await task.workload.send(reviews());
  expect(await ask(grant, 'notes.add')).toMatchObject(refused('approval_required'));
  const misnamed = (subject) =>
    world.admin.authzen.evaluate({
      ...question(subject, 'notes.add'),
      resource: { type: 'invoice', id: '1' },
    });
  expect(await misnamed(grant)).toMatchObject(refused('invalid_arguments'));
  await world.admin.revoke({ kind: 'task', id: task.grant.task, reason: 'Done' });
  expect(await ask(grant, 'notes.add')).toMatchObject(refused('revoked'));
  await world.admin.revoke({ kind: 'user', id: 'rep', reason: 'Left' });
  expect(await ask(REP, 'notes.add')).toMatchObject(refused('principal_inactive'));
  // As with an intent, whoever may not act learns nothing about the tool.
  expect(await misnamed(grant)).toMatchObject(refused('principal_inactive'));
  expect(await misnamed(REP)).toMatchObject(refused('principal_inactive'));
});

test('batches, refusals and discovery follow the standard', async () => {
  const world = await World.create();
  await world.putUser('rep', { permissions: on('order:mine') });
  const post = await enforcer(world);
  const defaults = { subject: REP, action: { name: 'orders.get' } };
  const decisions = async (ids, semantic) => {
    const evaluations = ids.map((id) => ({ resource: order(id) }));
    const answers = await world.admin.authzen.evaluateAll({
      ...defaults,
      evaluations,
      options: { evaluations_semantic: semantic },
    });
    return answers.map(({ decision }) => decision);
  };
  expect(await decisions(['mine', 'theirs', 'mine'])).toEqual([true, false, true]);
  expect(await decisions(['mine', 'theirs', 'mine'], 'deny_on_first_deny')).toEqual([true, false]);
  expect(await decisions(['theirs', 'mine', 'mine'], 'permit_on_first_permit')).toEqual([false, true]);
  expect(await decisions(Array(MOST_EVALUATIONS).fill('mine'))).toHaveLength(MOST_EVALUATIONS);
  await expect(decisions(Array(MOST_EVALUATIONS + 1).fill('mine'))).rejects.toMatchObject(
    problem(400, 'invalid_request', 'at most'),
  );
  await expect(decisions(['mine'], 'any')).rejects.toMatchObject(problem(400, 'invalid_request'));

  const whole = { ...defaults, resource: order('mine'), later: 1 };
  const mixed = await post('evaluations', {
    ...whole,
    evaluations: [{}, { resource: order('theirs') }, { subject: {} }],
  });
  expect(mixed.body.evaluations).toMatchObject([
    { decision: true },
    refused('outside_authority'),
    { decision: false, context: { error: { status: 400 } } },
  ]);
  expect((await post('evaluations', whole)).body).toEqual({ decision: true });

  const headers = { ...JSON_TYPE, 'x-request-id': 'r-17' };
  const answers = [
    await post('evaluation', whole, headers),
    await post('evaluation', defaults, headers),
    await post('evaluation', whole, { ...headers, 'content-type': 'text/plain' }),
    await world.http('POST', '/access/v1/evaluation', { body: whole, headers }),
    await world.http('POST', '/access/v1/evaluation', {
      body: whole,
      headers,
      token: await world.token('rep'),
    }),
  ];
  expect(answers.map((each) => [each.status, each.headers.get('x-request-id')])).toEqual(
    [200, 400, 400, 401, 403].map((status) => [status, 'r-17']),
  );

  expect((await world.http('GET', '/.well-known/authzen-configuration')).body).toEqual({
    policy_decision_point: world.url,
    access_evaluation_endpoint: `${world.url}/access/v1/evaluation`,
    access_evaluations_endpoint: `${world.url}/access/v1/evaluations`,
  });
});

const data = process.env.WRIT_AUTHZEN_DATA;
const withData = data ? test : test.skip;

withData('gives every decision of the interop todo set (needs WRIT_AUTHZEN_DATA)', async () => {
  const file = readdirSync(data).find((name) => /^decisions.*\.json$/.test(name));
  const { evaluation, evaluations } = JSON.parse(readFileSync(join(data, file), 'utf8'));

  const tool = (name, category, resource) => ({
    ...{ name, category, connector: 'shop', scope: name, resources: [resource] },
    arguments: { properties: { id: { type: 'string' }, ownerID: { type: 'string' } } },
    request: { method: 'POST', path: `/${name}` },
  });
  const world = await World.create((bundle) => {
    bundle.tools = [
      tool('can_read_user', 'read', 'user:{id}'),
      tool('can_read_todos', 'read', 'todo:{id}'),
      tool('can_create_todo', 'write', 'todo:{id}'),
      tool('can_update_todo', 'write', 'todo:{ownerID}/{id}'),
      tool('can_delete_todo', 'delete', 'todo:{ownerID}/{id}'),
    ];
  });
  const viewer = [{ scopes: ['can_read_user', 'can_read_todos'], resources: ['user:*', 'todo:*'] }];
  const editorOf = (owner) => [
    ...viewer,
    { scopes: ['can_create_todo'], resources: ['todo:*'] },
    { scopes: ['can_update_todo', 'can_delete_todo'], resources: [`todo:${owner}/*`] },
  ];
  const people = {
    CiRmZDA2: editorOf('*'),
    CiRmZDE2: editorOf('morty@the-citadel.com'),
    CiRmZDI2: editorOf('summer@the-smiths.com'),
    CiRmZDM2: viewer,
    CiRmZDQ2: viewer,
  };
  for (const id of new Set(evaluation.map(({ request }) => request.subject.id)))
    await world.putUser(id, { permissions: people[id.slice(0, 8)] });

  const post = await enforcer(world);
  expect([evaluation.length, evaluations.length]).toEqual([40, 3]);
  for (const { request, expected } of evaluation) {
    const { body } = await post('evaluation', request);
    expect([request, body]).toMatchObject([
      request,
      expected ? { decision: true } : refused('outside_authority'),
    ]);
  }
  for (const { request, expected } of evaluations)
    expect((await post('evaluations', request)).body.evaluations).toMatchObject(expected);
});
