import { randomUUID } from 'node:crypto';
import kafkajs from 'kafkajs';
import { digestJson, generateKey, Signer } from '#crypto';
import { connection, describeKafka, eventually } from '../support/stack.js';
import { note, on, read, refund } from './support/bundle.js';
import { deadLetters, signerOf, sql, tap } from './support/inside.js';
import { afterTest, World } from './support/world.js';

/** A refund that waits for approval, and its genuine dossier. */
async function heldDossier() {
  const world = await World.create();
  const texts = await tap(world, 'internal.held');
  const held = await world.propose(await world.task(), refund());
  const { dossier } = JSON.parse(
    await eventually(() => texts.find((text) => text.includes(held.intentId)) ?? false),
  );
  const decision = JSON.parse(dossier.documents[0].payload);
  const parcel = (topic, ...documents) => ({
    topic: `writ.internal.${topic}`,
    value: JSON.stringify({ dossier: { intent: dossier.intent, documents } }),
  });
  return { world, held, genuine: dossier.documents[0], decision, parcel };
}

test('a forged internal event becomes a dead letter, and causes no effect', async () => {
  const { world, held, genuine, decision, parcel } = await heldDossier();
  const bury = await deadLetters(world);
  const allowed = { ...decision, verdict: 'allow' };
  const stranger = await generateKey();
  const { intentId, fingerprint, at, deadline: expiresAt } = decision;
  const approval = {
    kind: 'approval',
    intentId,
    fingerprint,
    at,
    expiresAt,
    id: held.id,
    status: 'approved',
    approvers: [],
    display: held.display,
  };

  for (const [documents, cause] of [
    [[genuine], 'not cleared'],
    [[{ ...genuine, payload: JSON.stringify(allowed) }], 'does not match its content'],
    [[new Signer(stranger, stranger.kid).sign(allowed)], "not one of Writ's"],
    [[signerOf('audit').sign(allowed)], 'audit may not sign'],
    [[signerOf('policy').sign({ ...decision, verdict: 'probably' })], 'verdict'],
    [[genuine, signerOf('policy').sign(approval)], 'policy may not sign'],
    [[genuine, signerOf('approvals').sign({ ...approval, intentId: randomUUID() })], 'another dossier'],
  ]) {
    for (const topic of ['cleared', 'issued']) {
      expect((await bury(parcel(topic, ...documents))).message).toContain(cause);
    }
  }
  expect(world.shop.received).toEqual([]);

  await held.approve();
  expect((await held.outcome).status).toBe('succeeded');
});

test("policy's own key cannot waive an approval", async () => {
  const { world, held, decision, parcel } = await heldDossier();
  await world.bus.publish([
    parcel('cleared', signerOf('policy').sign({ ...decision, verdict: 'allow', requirements: [] })),
  ]);
  expect(await held.outcome).toMatchObject({ status: 'denied', reason: { code: 'approval_insufficient' } });
  expect(world.shop.received).toEqual([]);
});

test("policy's own key cannot put another effect in the workload's name", async () => {
  const { world, held, decision, parcel } = await heldDossier();
  const { effect } = await (await world.task()).workload.preview(note('Never asked for'));
  const swapped = { ...decision, verdict: 'allow', effect, fingerprint: digestJson(effect) };
  await world.bus.publish([parcel('cleared', signerOf('policy').sign(swapped))]);
  expect(await held.outcome).toMatchObject({ status: 'denied', reason: { code: 'effect_changed' } });
  expect(world.shop.received).toEqual([]);
});

test("a change of authority counts only under its owner's key, and an old one undoes nothing", async () => {
  const world = await World.create();
  await world.putUser('rep', { permissions: [] });
  const task = await world.task();
  const body = { id: 'rep', epoch: 0, active: true, permissions: on('order:*'), roles: [], kind: 'human' };
  const change = {
    kind: 'user',
    tenant: world.tenant,
    id: 'rep',
    by: 'root',
    at: new Date().toISOString(),
    body,
  };
  const topic = 'writ.internal.authority';
  const partitions = [...Array(await world.bus.partitionCount(topic)).keys()];
  const append = ({ payload: value, signature }) =>
    world.bus.publish(
      partitions.map((partition) => ({ topic, partition, key: randomUUID(), value, signature })),
    );

  await append({ payload: JSON.stringify({ ...change, version: 9 }) });
  await append(signerOf('dispatch').sign({ ...change, version: 9 }));
  await append(signerOf('grants').sign({ ...change, version: 1 }));
  await world.expectDenied(world.send(task, read()), 'outside_authority');

  await append(signerOf('grants').sign({ ...change, version: 9 }));
  expect((await world.send(task, read())).status).toBe('succeeded');
});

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
