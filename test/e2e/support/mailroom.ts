import { on } from './bundle.js';
import { World } from './world.js';

const permissions = on('order:*', 'recipient:**');
export const at = (name) => `${name}@shop.example`;

/** `team` holds `lead` and the group `desk`, which holds `first`. */
export async function mailroom(change = () => {}) {
  const world = await World.create((bundle) => {
    const send = bundle.tools.find(({ name }) => name === 'messages.send');
    send.recipients = ['to'];
    send.arguments.properties.to = { type: 'array' };
    change(bundle);
  });
  const group = (name, members, more = {}) => world.admin.groups.put(at(name), { members, ...more });
  await Promise.all([
    world.putUser('rep', { permissions }),
    world.putAgent('assistant', { permissions }),
    group('team', [at('lead'), at('desk')]),
    group('desk', [at('first')]),
  ]);
  return { world, group, task: await world.task({ permissions }) };
}
