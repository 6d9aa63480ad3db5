import { on, refund } from './bundle.js';
import { World } from './world.js';

const tool = ({ tools }) => tools.find(({ name }) => name === 'refunds.create');
const revoke = ({ admin }, kind, id) => admin.revoke({ kind, id, reason: 'A test' });
export const addRule = (world, rule) => world.apply(({ rules }) => rules.push({ id: 'new', ...rule }));

/** What can take a call's authority away while it waits, each with the reason for which it is then denied. */
export const CHANGES = [
  [
    "the tool's definition changes",
    'tool_changed',
    (w) => w.apply((b) => (tool(b).request.path = '/pay/{order}')),
  ],
  ['its destination changes', 'tool_changed', (w) => w.apply((b) => (b.connectors[0].baseUrl += '/other'))],
  ['the user is disabled', 'principal_inactive', (w) => w.putUser('rep', { active: false })],
  [
    'the user loses the right',
    'outside_authority',
    (w) => w.putUser('rep', { permissions: on('order:o-2') }),
  ],
  ['an agent above is stopped', 'agent_inactive', (w) => revoke(w, 'agent', 'assistant')],
  ['a grant above is revoked', 'revoked', (w, task) => revoke(w, 'grant', task.grant.id)],
  ['a rule comes to deny it', 'denied_by_rule', (w) => addRule(w, { then: 'deny' })],
];

export async function delegatedRefund() {
  const world = await World.create();
  const task = await world.task();
  return { world, task, held: await world.propose(await world.delegate(task), refund()) };
}
