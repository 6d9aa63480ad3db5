import { digestBytes } from '#crypto';
import { eventually } from '../support/stack.js';
import { on, refund } from './support/bundle.js';
import { problem, World } from './support/world.js';

const PLAN = { tools: ['messages.send'], resources: ['order:o-1'], limits: { calls: 1 } };

test('past a cap or a rate nobody is asked, however many calls come at once', async () => {
  const world = await World.create((bundle) => {
    bundle.approvals = {
      perApprover: { pending: 3, rate: { calls: 4, per: '1h' } },
      perTask: { pending: 2 },
    };
  });
  const tasks = await Promise.all([1, 2, 3].map(() => world.task()));
  const ended = [];
  for (const task of [...tasks, ...tasks, ...tasks])
    world.send(task, refund()).then(
      (reply) => ended.push(reply),
      () => {},
    );
  await eventually(() => ended.length === 6);
  for (const reply of ended) await world.expectDenied(reply, 'limit_exceeded');

  const waiting = await world.rep.approvals().all();
  expect(waiting).toHaveLength(3);
  expect(new Set(waiting.map(({ effect }) => effect.task)).size).toBeGreaterThan(1);
  const { plans } = (await world.task()).workload;
  await expect(plans.propose(PLAN)).rejects.toMatchObject(problem(429, 'limit_exceeded', '3 waiting'));

  for (const { id } of waiting) await world.rep.inbox.cancel(id);
  expect((await plans.propose(PLAN)).status).toBe('pending');
  const { reason } = await world.expectDenied(world.send(tasks[0], refund()), 'limit_exceeded');
  expect(reason.message).toContain('per 1h');
});

test('similar requests are reviewed together, and each vote still needs its own fingerprint', async () => {
  const world = await World.create();
  const task = await world.task();
  const held = await Promise.all(['1.50', '2', '3'].map((amount) => world.propose(task, refund(amount))));
  await world.propose(await world.task(), refund('9'));

  const [group, other] = await world.rep.inbox.groups({ limit: 1 }).all();
  expect(group).toMatchObject({ totals: [{ amount: '6.50', currency: 'AUD' }], differing: ['amount'] });
  expect(other.requests).toHaveLength(1);
  const requests = group.requests.map(({ id, fingerprint }) => ({ id, fingerprint }));
  const late = await world.propose(task, refund('4'));

  const stretched = requests.map(({ id }) => ({ id, fingerprint: requests[0].fingerprint }));
  await expect(world.rep.inbox.approveAll({ requests: stretched })).rejects.toMatchObject(
    problem(409, 'fingerprint_mismatch'),
  );
  expect(await world.rep.approvals().all()).toHaveLength(5);

  await world.rep.inbox.approveAll({ requests });
  await Promise.all(held.map(({ outcome }) => outcome));
  expect(world.shop.received.map(({ body }) => body.amount).sort()).toEqual(['1.50', '2.00', '3.00']);
  expect((await world.rep.approval(late.id)).status).toBe('pending');
});

test('the requester and the principal can cancel, even before the request has arrived, and nobody else can', async () => {
  const world = await World.create(({ rules }) =>
    rules.push({ id: 'finance', then: 'require_approval', approval: { role: 'finance' } }),
  );
  const finance = await world.person('finance-1', { roles: ['finance'] });
  const [task, unrelated] = [await world.task(), await world.task()];
  const child = await world.delegate(task);

  const first = await world.propose(child, refund(), finance);
  await expect(unrelated.workload.approvals.cancel(first.requestId)).rejects.toMatchObject({ status: 403 });
  for (const { workload } of [task, child])
    expect((await workload.approvals.cancel(first.requestId)).status).toBe('cancelled');
  await world.expectDenied(first.outcome, 'approval_cancelled');
  await expect(first.approve()).rejects.toMatchObject(problem(409, 'not_pending'));

  expect((await task.workload.approvals.cancel('early')).status).toBe('noted');
  await world.expectDenied(
    world.send(task, task.workload.sign(refund(), { id: 'early' })),
    'approval_cancelled',
  );

  await unrelated.workload.approvals.cancel('theirs');
  const second = await world.propose(task, task.workload.sign(refund(), { id: 'theirs' }), finance);
  expect(await world.rep.inbox.list({ as: 'principal' }).all()).toMatchObject([{ id: second.id }]);
  await expect(finance.inbox.cancel(second.id)).rejects.toMatchObject({ status: 403 });
  await world.rep.inbox.cancel(second.id);
  await world.expectDenied(second.outcome, 'approval_cancelled');
});

test('of 60 recipients all are shown, the external one first, with the attachment to download', async () => {
  const world = await World.create(({ tools }) => {
    Object.assign(tools.at(-1), {
      consequence: 'Customers get mail.',
      recipients: ['to'],
      attachments: ['file'],
      arguments: {
        type: 'object',
        properties: {
          order: { type: 'string' },
          to: { type: 'array', items: { type: 'string' } },
          file: { type: 'object' },
        },
      },
    });
  });
  const permissions = on('order:*', 'recipient:**');
  await Promise.all([world.putUser('rep', { permissions }), world.putAgent('assistant', { permissions })]);
  const task = await world.task({ permissions });
  const bytes = Buffer.from('<h1>Prices</h1>');
  const file = await task.workload.contents.upload(bytes, { name: "it's é.html", mediaType: 'text/html' });
  const to = [...Array.from({ length: 59 }, (_, index) => `a${index}@shop.example`), 'z@elsewhere.example'];
  const held = await world.propose(task, {
    tool: 'messages.send',
    arguments: { order: 'o-1', to, file },
    reason: 'All internal',
  });

  const { recipients, ...display } = held.display;
  expect(recipients.map(({ address }) => address).sort()).toEqual(to.sort());
  expect(recipients[0]).toMatchObject({ address: 'z@elsewhere.example', external: true });
  expect(display).toMatchObject({
    title: expect.stringContaining('60 recipients (1 EXTERNAL)'),
    consequence: expect.stringMatching(/called back\. Customers get mail\.$/),
    attachments: [file],
    unverified: { reason: 'All internal' },
  });

  expect(await world.rep.inbox.attachment(held.id, file.digest)).toEqual(bytes);
  const response = await fetch(`${world.url}/v1/approvals/${held.id}/attachments/${file.digest}`, {
    headers: { authorization: `Bearer ${await world.token('rep')}` },
  });
  expect(await response.text()).toBe(String(bytes));
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': "attachment; filename*=UTF-8''it%27s%20%C3%A9.html",
    'x-content-type-options': 'nosniff',
  });
  await task.workload.contents.upload(Buffer.from('other'), { name: 'other' });
  await expect(world.rep.inbox.attachment(held.id, digestBytes('other'))).rejects.toMatchObject({
    status: 404,
  });
  await expect(world.admin.inbox.attachment(held.id, file.digest)).rejects.toMatchObject({ status: 404 });
});
