import { expect, test } from '@jest/globals';
import { eventually } from '../support/stack.js';
import { note, read, refund } from './support/bundle.js';
import { World } from './support/world.js';

const REP = { type: 'user', id: 'rep' };
const holderOf = ({ grant }) => ({ type: 'grant', id: grant.id });
const question = (subject, name, properties = {}) => ({
  subject,
  action: { name, properties },
  resource: { type: 'order', id: 'o-1' },
});
const codeOf = ({ decision, context }) => (decision ? true : context.reason.code);
const asker = (world) => async (subject, name, properties?) =>
  codeOf(await world.admin.authzen.evaluate(question(subject, name, properties)));

test.each([
  ['calls', { calls: 1 }],
  ['rate', { rate: { calls: 1, per: '1h' } }],
  ['rows', { rows: 1 }],
])("nothing is true once a task's %s limit is spent, for its delegates neither", async (_, limits) => {
  const world = await World.create();
  world.shop.respond = (_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('[{"id":1}]');
  const task = await world.task({ limits });
  const delegate = await world.delegate(task);
  const subjects = [holderOf(task), holderOf(delegate), holderOf(await world.task())];
  const answers = async () => {
    const evaluations = subjects.map((subject) => question(subject, 'orders.get'));
    return (await world.admin.authzen.evaluateAll({ evaluations })).map(codeOf);
  };

  expect(await answers()).toEqual([true, true, true]);
  expect((await world.send(delegate, read())).status).toBe('succeeded');
  expect(await answers()).toEqual(['limit_exceeded', 'limit_exceeded', true]);
  expect(await asker(world)(holderOf(task), 'orders.get')).toBe('limit_exceeded');
});

test("the bundle's limits hold for a grant and for its user", async () => {
  const spend = [{ amount: '100', currency: 'AUD' }];
  const world = await World.create((bundle) => {
    bundle.limits = [
      { id: 'refunds', each: 'user', tools: ['refunds.create'], per: '1d', spend },
      { id: 'notes', each: 'agent', tools: ['notes.add'], per: '1d', calls: 1 },
    ];
  });
  const ask = asker(world);
  const task = await world.task();
  expect(await ask(REP, 'refunds.create', { amount: '101' })).toBe('limit_exceeded');
  expect(await ask(REP, 'refunds.create', { amount: '100' })).toBe(true);

  await world.send(task, note());
  await world.approved(task, refund('60'));
  expect(world.shop.received).toHaveLength(2);
  expect(await ask(REP, 'refunds.create', { amount: '40' })).toBe(true);
  expect(await ask(REP, 'refunds.create', { amount: '40.01' })).toBe('limit_exceeded');
  expect(await ask(holderOf(task), 'refunds.create', { amount: '41' })).toBe('limit_exceeded');
  expect(await ask(holderOf(await world.task()), 'notes.add')).toBe('limit_exceeded');
  expect(await ask(REP, 'notes.add')).toBe(true);
});

test('a call that may have happened already is not true', async () => {
  const world = await World.create();
  const task = await world.task();
  world.shop.respond = (_request, response) => response.destroy();
  expect((await world.send(task, note('Once'))).status).toBe('unknown');
  expect(await asker(world)(holderOf(task), 'notes.add', { text: 'Once' })).toBe('approval_required');
  expect(await asker(world)(holderOf(task), 'notes.add', { text: 'Another' })).toBe(true);
});

test('each evaluation that is answered is in the audit trail, without its arguments', async () => {
  const world = await World.create();
  const task = await world.task();
  const { authzen } = await world.signIn('gate', { roles: ['enforcer'] });
  await authzen.evaluate(question(REP, 'refunds.create', { amount: '4711.47', text: 'private' }));
  await authzen.evaluateAll({
    evaluations: [
      question(holderOf(task), 'refunds.create', { amount: 'private' }),
      question({ type: 'user', id: 'no\0body' }, 'orders.get'),
      {},
      question(REP, 'notes.add', { text: world.secret }),
      question(holderOf(task), 'orders.get'),
      question(REP, 'never.reached'),
    ],
    options: { evaluations_semantic: 'permit_on_first_permit' },
  });

  const auditor = await world.signIn('auditor', { roles: ['auditor'] });
  const entries = await eventually(async () => {
    const all = await auditor.changes({ kind: 'evaluation', by: 'gate' }).all();
    return all.length >= 6 && all;
  });
  expect(entries.map(({ id, action, after }) => [id, action, after.tool, after.reason]).sort()).toEqual(
    [
      ['rep', 'allowed', 'refunds.create', 'allowed'],
      [task.grant.id, 'denied', 'refunds.create', 'invalid_arguments'],
      ['no\\u0000body', 'denied', 'orders.get', 'principal_inactive'],
      ['', 'denied', undefined, 'invalid_request'],
      ['', 'denied', undefined, 'credential_in_content'],
      [task.grant.id, 'allowed', 'orders.get', 'allowed'],
    ].sort(),
  );
  expect(entries.find(({ id }) => id === 'rep').after).toMatchObject({
    subject: REP,
    resources: ['order:o-1'],
  });
  expect(JSON.stringify(entries)).not.toMatch(/4711\.47|private/);
});
