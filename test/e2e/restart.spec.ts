import { SERVICES } from '#contracts';
import { describeKafka, eventually } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { freeze, restart } from './support/inside.js';
import { World } from './support/world.js';

describeKafka('when processes die', () => {
  test('an approval survives a restart of everything, and a call under way is not made again', async () => {
    const world = await World.create(({ connectors }) => (connectors[0].timeout = '15s'));
    const events = await world.events('approvals');
    const task = await world.task();
    const held = await world.propose(task, refund());
    const release = world.shop.hold();
    const underWay = world.send(task, note());
    await eventually(() => world.shop.received.length === 1);

    freeze('credentials');
    await held.approve();
    await restart(...SERVICES);
    release();

    expect((await held.outcome).status).toBe('succeeded');
    expect(await underWay).toMatchObject({ status: 'unknown', reason: { code: 'response_lost' } });
    expect(world.shop.received.map(({ url }) => url)).toEqual([
      '/v2/orders/o-1/notes',
      '/v2/orders/o-1/refunds',
    ]);
    expect(events.filter(({ type }) => type.includes('requested'))).toHaveLength(1);
  });
});
