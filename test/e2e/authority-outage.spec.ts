import kafkajs from 'kafkajs';
import { connection, describeKafka, eventually } from '../support/stack.js';
import { note } from './support/bundle.js';
import { sql } from './support/inside.js';
import { afterTest, World } from './support/world.js';

describeKafka('when the authority log is out of reach', () => {
  /** Until the function that this returns is called, the service cannot write the marker by which it catches up. */
  async function cutOff(service) {
    const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes, logLevel } =
      kafkajs;
    const admin = new kafkajs.Kafka({ ...connection().kafka, logLevel: logLevel.NOTHING }).admin();
    const denial = {
      principal: `User:writ.service.${service}`,
      host: '*',
      permissionType: AclPermissionTypes.DENY,
      operation: AclOperationTypes.WRITE,
      resourceType: AclResourceTypes.TOPIC,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      resourceName: 'writ.internal.authority',
    };
    const isReady = async () => (await fetch(`${connection().url}/readyz`)).ok;
    const restore = async () => {
      await admin.deleteAcls({ filters: [denial] });
      await eventually(isReady);
    };
    await admin.connect();
    afterTest(() => restore().finally(() => admin.disconnect()));
    await admin.createAcls({ acl: [denial] });
    await eventually(async () => !(await isReady()));
    return restore;
  }

  test('policy decides nothing', async () => {
    const world = await World.create();
    const task = await world.task();
    const restore = await cutOff('policy');
    const queued = world.send(task, note('Queued'));
    expect(await world.post('/v1/intents', task.workload.sign(note()))).toMatchObject({
      status: 503,
      body: { code: 'unavailable' },
    });
    expect(world.shop.received).toEqual([]);

    await restore();
    expect((await queued).status).toBe('succeeded');
    expect(world.shop.received).toMatchObject([{ body: { text: 'Queued' } }]);
  });

  test('dispatch sends nothing', async () => {
    const world = await World.create();
    const task = await world.task();
    const restore = await cutOff('dispatch');
    const outcome = world.send(task, note());
    // A second claim shows that the first came to nothing.
    await eventually(
      async () =>
        world.shop.received.length > 0 ||
        (await sql('SELECT FROM dispatch.intents WHERE tenant = $1 AND turn > 1', [world.tenant])).length > 0,
    );
    expect(world.shop.received).toEqual([]);

    await restore();
    expect((await outcome).status).toBe('succeeded');
    expect(world.shop.received).toHaveLength(1);
  });
});
