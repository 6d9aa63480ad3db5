import { message, on } from './support/bundle.js';
import { json } from './support/downstream.js';
import { mcpClient, textOf } from './support/mcp-client.js';
import { World } from './support/world.js';

const TEAM = 'team@shop.example';
const MEMBERS = ['zelda@shop.example', 'xavier@elsewhere.example'];
const HIDDEN = /zelda|xavier|elsewhere|night-desk/i;

test('a workload learns the address and the size of a group, and only its approver the members', async () => {
  const permissions = on('order:*', 'recipient:**');
  const world = await World.create((bundle) => {
    const send = bundle.tools.find(({ name }) => name === 'messages.send');
    send.recipients = ['to'];
    bundle.rules.push({ id: 'no-secrets', tools: [send.name], when: 'args.text == "Secret"', then: 'deny' });
  });
  await Promise.all([
    world.putUser('rep', { permissions }),
    world.putAgent('assistant', { permissions }),
    world.admin.groups.put(TEAM, { members: [MEMBERS[0], 'night-desk@shop.example'] }),
    world.admin.groups.put('night-desk@shop.example', { members: [MEMBERS[1]] }),
  ]);
  const task = await world.task({ permissions });
  const internal = await world.task({ permissions: on('order:*', 'recipient:shop.example/*') });

  const previews = [
    await task.workload.preview(message(TEAM)),
    await task.workload.preview(message(TEAM, 'Secret')),
  ];
  const effect = { arguments: { to: TEAM }, recipients: [{ address: TEAM, count: 2 }] };
  expect(previews).toMatchObject([
    { verdict: 'require_approval', effect },
    { verdict: 'deny', effect },
  ]);

  const { tool: name, arguments: values } = message(TEAM);
  const overMcp = await (await mcpClient(world, { task: internal })).callTool({ name, arguments: values });
  const denials = [await internal.workload.preview(message(TEAM)), await world.send(internal, message(TEAM))];
  for (const text of [textOf(overMcp), ...denials.map(({ reason }) => reason.message)])
    expect(text).toContain(`${TEAM} (2 recipients)`);

  world.shop.respond = ({ body }, response) => json(response, { id: 'm-1', accepted: body.to.split(', ') });
  const held = await world.propose(task, { ...message(TEAM), fingerprint: previews[0].fingerprint });
  expect(held.display.recipients.map(({ address }) => address).sort()).toEqual(MEMBERS.toSorted());
  const integration = await world.signIn('rep', { client: 'helpdesk' });
  const listed = await integration.approvals().all();
  expect(listed).toMatchObject([{ display: { recipients: [{ address: TEAM, count: 2 }] } }]);
  await held.approve();
  const reply = await held.outcome;
  expect(world.shop.received.map(({ body }) => body.to)).toEqual([MEMBERS.join(', ')]);
  expect(reply.result.body.accepted).toEqual([`${TEAM} (1 of 2)`, `${TEAM} (2 of 2)`]);
  expect(JSON.stringify([previews, denials, overMcp, listed, reply])).not.toMatch(HIDDEN);
});
