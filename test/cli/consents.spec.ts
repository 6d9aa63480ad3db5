import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { refund, TASK } from '../client/billing-tenant.js';
import { eventually } from '../support/stack.js';
import { cliTenant } from './cli-tenant.js';

let cli;
beforeAll(async () => (cli = await cliTenant()));
afterAll(() => cli.close());

const SCOPE = { tools: ['refunds.create'], resources: ['order:o-731'] };
const each = { amount: '10', currency: 'AUD' };
const payments = (...amounts) => cli.billing.ledger.filter(({ amount }) => amounts.includes(amount));

test('a consent is given, shows what it has spent, and is withdrawn', async () => {
  const input = JSON.stringify({ ...SCOPE, agent: TASK.agent, expiresIn: '1d', limits: { calls: 5, each } });
  const { id } = await cli.json('consents give -', { input });
  await (await cli.user.startTask(TASK)).workload.send(refund('1.00'));
  expect(await cli.ok(`consents show ${id}`)).toMatch(/Spent +1 call, AUD 1\.00/);
  expect(await cli.ok(`consents withdraw ${id}`)).toMatch(/In flight +nothing/);
  expect(await cli.ok('consents list')).toContain('withdrawn');
});

test("a plan is shown before it is approved, with its limits, the task's exposure and the agent's words marked", async () => {
  await cli.createTask('grant.json');
  const input = JSON.stringify({ ...SCOPE, limits: { calls: 1, each }, reason: 'It broke' });
  const { id } = await cli.json('plans propose - --grant grant.json', { input });
  const { code, stderr } = await cli.run(`plans approve ${id}`, { input: 'yes\n' });
  expect(code).toBe(0);
  expect(stderr).toContain('At most AUD 10.00 a call');
  expect(stderr).toMatch(/Task has met +no untrusted content/);
  expect(stderr).toMatch(/Unverified +the agent says: It broke/);
  await cli.ok('send refunds.create order=o-731 amount=2.00 --grant grant.json');
  expect(payments('2.00')).toHaveLength(1);
});

test('a group is approved after each of its requests is shown, but for the one that was cancelled', async () => {
  const { workload } = await cli.user.startTask(TASK);
  const amounts = ['3.00', '4.00', '5.00'];
  const outcomes = amounts.map((amount) => workload.send(workload.sign(refund(amount), { id: amount })));
  const pending = await eventually(async () => {
    const items = await cli.user.approvals().all();
    return items.length === 3 && items;
  });
  await cli.ok(`approvals cancel ${pending.find(({ requestId }) => requestId === '5.00').id}`);

  const [{ id }] = (await cli.json('approvals groups')).items;
  const { stderr } = await cli.run(`approvals approve-group ${id}`, { input: 'yes\n' });
  expect(stderr).toMatch(/In all +AUD 7\.00/);
  for (const amount of ['3.00', '4.00']) expect(stderr).toContain(`amount = "${amount}"`);
  expect((await Promise.all(outcomes)).map(({ status }) => status)).toEqual([
    'succeeded',
    'succeeded',
    'denied',
  ]);
  expect(payments(...amounts)).toHaveLength(2);
});
