import { randomUUID } from 'node:crypto';
import { digestJson, generateKey, Signer } from '#crypto';
import { eventually } from '../support/stack.js';
import { note, on, read, refund } from './support/bundle.js';
import { deadLetters, signerOf, tap } from './support/inside.js';
import { World } from './support/world.js';

/** A refund that waits for approval, and its genuine dossier. */
async function heldDossier() {
  const world = await World.create();
  const texts = await tap(world, 'internal.held');
  const held = await world.propose(await world.task(), refund());
  const { dossier } = JSON.parse(
    await eventually(() => texts.find((text) => text.includes(held.intentId)) ?? false),
  );
  const decision = JSON.parse(dossier.documents[0].payload);
  const stageMessage = (topic, ...documents) => ({
    topic: `writ.internal.${topic}`,
    value: JSON.stringify({ dossier: { intent: dossier.intent, documents } }),
  });
  return { world, held, genuine: dossier.documents[0], decision, stageMessage };
}

test('a forged internal event becomes a dead letter, and causes no effect', async () => {
  const { world, held, genuine, decision, stageMessage } = await heldDossier();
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
      expect((await bury(stageMessage(topic, ...documents))).message).toContain(cause);
    }
  }
  expect(world.shop.received).toEqual([]);

  await held.approve();
  expect((await held.outcome).status).toBe('succeeded');
});

test("policy's own key cannot waive an approval", async () => {
  const { world, held, decision, stageMessage } = await heldDossier();
  await world.bus.publish([
    stageMessage('cleared', signerOf('policy').sign({ ...decision, verdict: 'allow', requirements: [] })),
  ]);
  expect(await held.outcome).toMatchObject({ status: 'denied', reason: { code: 'approval_insufficient' } });
  expect(world.shop.received).toEqual([]);
});

test("policy's own key cannot put another effect in the workload's name", async () => {
  const { world, held, decision, stageMessage } = await heldDossier();
  const { effect } = await (await world.task()).workload.preview(note('Never asked for'));
  const swapped = { ...decision, verdict: 'allow', effect, fingerprint: digestJson(effect) };
  await world.bus.publish([stageMessage('cleared', signerOf('policy').sign(swapped))]);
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
