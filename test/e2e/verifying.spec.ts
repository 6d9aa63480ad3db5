import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verifyEvidence } from '#client';
import { eventually, temporaryDirectory, writ } from '../support/stack.js';
import { note, refund } from './support/bundle.js';
import { sql } from './support/inside.js';
import { World } from './support/world.js';

async function audited() {
  const world = await World.create();
  const task = await world.task();
  const { intentId } = await world.record(await world.approved(task, refund('731.25')));
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  const exported = async () => text(await world.admin.ledger.evidence({ redacted: true }));
  const verify = async (trusted = keys) => verifyEvidence((await exported()).split('\n'), { keys: trusted });
  async function command() {
    const cwd = temporaryDirectory();
    writeFileSync(join(cwd, 'keys'), JSON.stringify(keys));
    writeFileSync(join(cwd, 'export'), await exported());
    return writ(['audit', 'verify', 'export', '--keys', 'keys'], { cwd });
  }
  return { world, task, intentId, keys, exported, verify, command };
}

test("in a redacted export, policy's and approvals' signatures are checked without the values", async () => {
  const { intentId, keys, exported, verify } = await audited();
  expect(await exported()).not.toContain('731.25');

  for (const absent of ['policy', 'approvals']) {
    const { faults } = await verify({ ...keys, keys: keys.keys.filter(({ service }) => service !== absent) });
    expect(faults).toMatchObject([{ id: intentId, message: expect.stringContaining('is not genuine') }]);
  }
  expect(await verify()).toMatchObject({ faults: [], unproved: [], counts: { redacted: 1 } });
});

test('an intent that is removed before it is sealed is named, and changes the exit code', async () => {
  const { world, task, verify, command } = await audited();
  const held = [await world.propose(task, refund('1')), await world.propose(task, refund('2'))];
  for (const { intentId } of held) await eventually(() => world.admin.auditRecord(intentId));
  expect(await verify()).toMatchObject({ faults: [], unproved: [] });

  const { intentId } = held[0];
  await sql('DELETE FROM audit.drafts WHERE id = $1', [intentId]);
  await sql('DELETE FROM ledger.documents WHERE intent_id = $1', [intentId]);
  await held[1].reject();
  await world.record(await held[1].outcome);
  expect(await command()).toMatchObject({
    code: 3,
    stdout: expect.stringContaining(`unproved  ${intentId}`),
  });

  // Without its count, audit cannot be made to forget that it had one.
  await sql('DELETE FROM ledger.checkpoints WHERE log = $1', [`${world.tenant}/intake`]);
  await world.record(await world.send(task, note()));
  expect(await verify()).toMatchObject({
    faults: [],
    unproved: [{ message: expect.stringContaining('counted') }],
  });
  await held[0].reject();
  await held[0].outcome;
});
