import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verifyConsistency, verifyEvidence, verifyInclusion } from '#client';
import { fromWindows, jsonFromWindows, NON_ASCII } from '../support/saved.js';
import { eventually, temporaryDirectory, writ } from '../support/stack.js';
import { note, read, refund } from './support/bundle.js';
import { sql, tap } from './support/inside.js';
import { AS_SINGLE_ROWS } from './support/ledger.js';
import { World } from './support/world.js';

/** Replaces an intent's documents of one kind, which must be a kind that holds values. */
async function editDocuments(id, kind, edit) {
  const own = `intent_id = $1 AND kind = 'values'`;
  for (const { digest, payload } of await sql(`SELECT * FROM ledger.documents WHERE ${own}`, [id])) {
    const pack = JSON.parse(payload).flatMap((each) => (each.kind === kind ? edit(each) : each));
    await sql(`UPDATE ledger.documents SET payload = $3 WHERE ${own} AND digest = $2`, [
      id,
      digest,
      JSON.stringify(pack),
    ]);
  }
}

const innocent = (each) => ({ ...each, payload: each.payload.replace('Private', 'Innocent') });

/** Five sealed records in the order of their leaves, the second of them approved. */
async function audited(prepare = async () => {}) {
  const world = await World.create();
  await prepare(world);
  const task = await world.delegate(await world.task({ purpose: `${NON_ASCII}\u2028` }));
  const ids = [];
  for (const index of [0, 1, 2, 3, 4]) {
    const reply = await (index === 1
      ? world.approved(task, refund('9', { text: 'Private' }))
      : world.send(task, note('Private')));
    ids.push((await world.record(reply)).intentId);
  }
  const { ledger } = world.admin;
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  const exported = async (query, by = ledger) => (await text(await by.evidence(query))).trimEnd().split('\n');
  const earlier = await ledger.checkpoint();
  const verify = async (lines) => verifyEvidence(lines ?? (await exported()), { keys, earlier });
  return { world, task, ids, ledger, keys, earlier, exported, verify, log: `${world.tenant}/records` };
}

test('records that two replicas seal at once form one log, in which each has a proof and a place on the topic', async () => {
  const { world, task, ledger, keys, earlier, verify } = await audited();
  const events = await world.events('records');
  const records = await Promise.all(
    Array.from({ length: 30 }, async () => world.record(await world.send(task, read()))),
  );

  const leaves = await Promise.all(
    records.map(async ({ intentId }) => verifyInclusion(await ledger.proof(intentId), keys)),
  );
  expect(leaves.map(({ id }) => id)).toEqual(records.map(({ intentId }) => intentId));
  expect(verifyConsistency(earlier, await ledger.consistency(5), keys).treeSize).toBe(35);
  expect(await verify()).toMatchObject({ faults: [], counts: { whole: 35 } });
  await eventually(() => expect(events).toHaveLength(35));
  expect(JSON.stringify(events)).not.toContain('Private');
});

test('a redacted export holds no argument value and verifies, with no server, from the command line', async () => {
  const { world, keys, earlier } = await audited();
  const cwd = temporaryDirectory();
  const run = (line, env) => writ(['audit', ...line.split(' ')], { cwd, env });
  const { stdout } = await run('export', {
    WRIT_URL: world.url,
    WRIT_TOKEN: await world.token('a', { roles: ['auditor'] }),
  });
  expect(stdout).not.toContain('Private');

  const files = {
    keys: jsonFromWindows(keys),
    old: jsonFromWindows(earlier),
    good: fromWindows(stdout),
    bad: stdout.replace('"status":"succeeded"', '"status":"denied"'),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  expect(await run('verify good --keys keys --checkpoint old')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('5 are redacted'),
  });
  expect(await run('verify bad --keys keys')).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^changed/),
  });
});

test("what the database's superuser changes, removes, reorders or adds is named", async () => {
  const { ids, log, verify, world } = await audited();
  const seen = new Set();
  async function expectNew(kind, id, change, parameters) {
    await (typeof change === 'string' ? sql(change, parameters) : change);
    const fresh = (await verify()).faults.filter((fault) => fault.id && !seen.has(JSON.stringify(fault)));
    for (const fault of fresh) seen.add(JSON.stringify(fault));
    expect(fresh).toContainEqual(expect.objectContaining({ kind, id }));
  }

  await expectNew('changed', ids[0], editDocuments(ids[0], 'details', innocent));
  await expectNew(
    'changed',
    ids[1],
    editDocuments(ids[1], 'approval', () => []),
  );
  await expectNew('changed', ids[1], editDocuments(ids[1], 'intent', innocent));
  const misSigned = (each) => ({ ...each, signature: `${each.signature.slice(0, -8)}AAAAAAAA` });
  await expectNew('changed', ids[2], editDocuments(ids[2], 'intent', misSigned));
  await expectNew('changed', ids[2], `UPDATE ledger.records SET terms = '{}' WHERE id = $1`, [ids[2]]);
  await expectNew(
    'changed',
    ids[2],
    `UPDATE ledger.records SET body = replace(body::text, '"rep"', '"someone"')::json WHERE id = $1`,
    [ids[2]],
  );
  const forged = '00000000-0000-4000-8000-000000000001'.replace(/.{12}$/, ids[0].slice(-12));
  await expectNew(
    'added',
    forged,
    'INSERT INTO ledger.records SELECT $1, 1, tenant, decided_at, position, terms, body, details, 99 FROM ledger.records WHERE id = $2',
    [forged, ids[3]],
  );
  await expectNew('removed', ids[0], 'DELETE FROM ledger.records WHERE id = $1', [ids[0]]);
  await expectNew('removed', ids[1], 'DELETE FROM ledger.runs WHERE log = $1 AND first = 1', [log]);
  await expectNew(
    'reordered',
    ids[3],
    `UPDATE ledger.runs a SET entries = b.entries FROM ledger.runs b WHERE a.log = $1 AND b.log = $1 AND a.first IN (3, 4) AND b.first = 7 - a.first`,
    [log],
  );
  expect((await world.admin.ledger.checkpoint()).payload).toContain('"treeSize":5');
});

test("a record's details are taken only from its own row of that kind", async () => {
  const { world, ids, verify, exported } = await audited();
  await sql(
    `INSERT INTO ledger.documents SELECT other, digest, tenant, kind, replace(payload, 'Private', 'Innocent'), '', keep_until
     FROM ledger.documents, unnest($2::uuid[]) AS other WHERE intent_id = $1 AND kind = 'values'`,
    [ids[0], ids.slice(1)],
  );
  expect(JSON.stringify(await world.admin.auditRecords().all())).not.toContain('Innocent');

  await sql('DELETE FROM ledger.documents WHERE intent_id = ANY($1) AND payload ~ $2', [ids, 'Innocent']);
  await editDocuments(ids[0], 'details', (each) => ({ ...each, kind: 'note' }));
  expect((await verify()).faults).toMatchObject([{ id: ids[0], message: 'its details is missing' }]);
  expect((await exported({ redacted: true })).join()).not.toContain('Private');
});

test('a denial that cuts a name in the middle of a character is sealed', async () => {
  const { world, task, verify } = await audited();
  const { reason } = await world.expectDenied(
    world.send(task, note('', { [`${'x'.repeat(99)}😀`]: 1 })),
    'invalid_arguments',
    5,
  );
  expect(reason.message.isWellFormed()).toBe(true);
  expect(await verify()).toMatchObject({ faults: [], counts: { whole: 6 } });
});

test('a draft that cannot be sealed holds up no other', async () => {
  const { world, task, ids, verify } = await audited();
  // The oldest of its batch, with a link that is no grant.
  const [{ id }] = await sql(
    `INSERT INTO audit.drafts SELECT gen_random_uuid(), tenant, decided_at, position, '{}', jsonb_set(body::jsonb, '{chain}', '[{}]')::json, '[]', now(), position, true
     FROM ledger.records WHERE id = $1 RETURNING id`,
    [ids[0]],
  );
  await world.record(await world.send(task, read()));
  expect(await verify()).toMatchObject({ faults: [], counts: { whole: 6 } });
  await eventually(
    async () =>
      (await sql('DELETE FROM audit.drafts WHERE id = $1 AND failed_at IS NOT NULL RETURNING id', [id]))
        .length === 1,
  );
});

test('a broken log loses no dossier, and takes records again once it is mended', async () => {
  const { world, task, log, verify } = await audited();
  const move = (from, to) => sql('UPDATE ledger.nodes SET log = $2 WHERE log = $1', [from, to]);
  await move(log, `${log} aside`);
  const { intentId } = await world.send(task, read());
  await eventually(async () =>
    expect(await world.admin.reports.alerts({ reason: 'log_broken' }).all()).toHaveLength(1),
  );
  expect(await world.admin.auditRecord(intentId)).toMatchObject({
    complete: false,
    outcome: { sequence: 1 },
  });

  await move(`${log} aside`, log);
  await world.record(await world.send(task, read()));
  expect(await verify()).toMatchObject({ faults: [], unproved: [] });
});

test('an outcome that is delivered again is announced again, and adds nothing', async () => {
  const world = await World.create();
  const [ended, events] = [await tap(world, 'internal.ended'), await tap(world, `records.${world.tenant}`)];
  const { intentId } = await world.record(await world.send(await world.task(), read()));
  const value = await eventually(() => ended.find((each) => each.includes(intentId)) ?? false);
  await world.bus.publish([{ topic: 'writ.internal.ended', key: `${world.tenant}/${intentId}`, value }]);

  await eventually(() => events.length === 2);
  const [first, second] = events.map((each) => JSON.parse(each));
  expect(second).toEqual({ ...first, time: second.time });
  expect((await world.admin.ledger.checkpoint()).payload).toContain('"treeSize":1');
});

test('what earlier releases stored in single rows is proved, shown, replayed and appended to', async () => {
  const { world, task, ids, ledger, keys, exported, verify } = await audited();
  const before = await exported();
  await sql(AS_SINGLE_ROWS, [world.tenant]);
  expect(await exported()).toEqual(before);

  await world.record(await world.send(task, read()));
  expect(await verify()).toMatchObject({ faults: [], unproved: [], counts: { whole: 6 } });
  expect(verifyInclusion(await ledger.proof(ids[1]), keys).id).toBe(ids[1]);
  expect((await world.admin.auditRecord(ids[1])).arguments.text).toBe('Private');
  expect(await world.admin.reports.replay({}, () => {})).toMatchObject({ same: 12, different: 0 });
});

test('a log that is cut back verifies by itself, and not against an earlier checkpoint', async () => {
  const { ids, log, keys, verify, exported } = await audited();
  await sql('DELETE FROM ledger.checkpoints WHERE log = $1 AND size = 5', [log]);
  await sql('DELETE FROM ledger.runs WHERE log = $1 AND first = 4', [log]);
  await sql('DELETE FROM ledger.records WHERE id = $1', [ids[4]]);
  expect((await verifyEvidence(await exported(), { keys })).faults).toEqual([]);
  expect((await verify()).faults).toMatchObject([{ kind: 'removed', id: ids[4] }]);
});

test('arguments can be erased after their retention and not before, and the proofs still hold', async () => {
  const { world, task, ids, ledger, keys, verify } = await audited(({ admin }) =>
    admin.ledger.setRetention({ keep: '1s' }),
  );
  await ledger.setRetention({ keep: '1h' });
  const kept = await world.record(await world.send(task, note('Kept')));

  await ledger.setRetention({ keep: '1s' });
  await eventually(async () => {
    await ledger.erase();
    return (await verify()).counts.erased === 5;
  });
  expect(await world.admin.auditRecord(ids[1])).toMatchObject({
    erased: true,
    arguments: { text: '[redacted]' },
  });
  expect((await world.admin.auditRecord(kept.intentId)).arguments.text).toBe('Kept');
  expect(
    await sql(`SELECT FROM ledger.documents WHERE tenant = $1 AND payload ~ 'Private'`, [world.tenant]),
  ).toEqual([]);
  expect(verifyInclusion(await ledger.proof(ids[1]), keys).id).toBe(ids[1]);
  expect(await verify()).toMatchObject({ faults: [], unproved: [], counts: { whole: 1, erased: 5 } });
});

test("audit's own role can change or delete nothing of a record", async () => {
  const { world, verify } = await audited();
  const asAudit = (statement) => sql(`BEGIN; SET LOCAL ROLE audit; ${statement}; COMMIT`);
  for (const table of ['records', 'documents', 'trail', 'changes']) {
    await expect(asAudit(`UPDATE ledger.${table} SET tenant = '' WHERE false`)).rejects.toThrow(
      'permission denied',
    );
  }
  for (const table of ['records', 'trail', 'changes', 'runs', 'leaves', 'nodes', 'checkpoints']) {
    await expect(asAudit(`DELETE FROM ledger.${table} WHERE false`)).rejects.toThrow('permission denied');
  }
  await expect(asAudit('ALTER TABLE ledger.documents DISABLE ROW LEVEL SECURITY')).rejects.toThrow(
    'must be owner',
  );
  await asAudit(`DELETE FROM ledger.documents WHERE tenant = '${world.tenant}'`);
  expect(await verify()).toMatchObject({ faults: [], counts: { whole: 5 } });
});

test('each read of the audit is in the trail, which has a log of its own', async () => {
  const { world, keys, exported } = await audited();
  const auditor = await world.signIn('curious', { roles: ['auditor'] });
  await auditor.auditRecords({ principal: 'rep' }).all();
  await eventually(async () =>
    expect(await world.admin.changes({ by: 'curious' }).all()).toMatchObject([
      { kind: 'audit', id: 'records', action: 'read', after: { url: '/v1/audit/records?principal=rep' } },
    ]),
  );
  const verify = async () => (await verifyEvidence(await exported({ log: 'changes' }), { keys })).faults;
  expect(await verify()).toEqual([]);
  const [{ id }] = await sql(
    `DELETE FROM ledger.trail WHERE tenant = $1 AND author = 'curious' RETURNING id`,
    [world.tenant],
  );
  expect(await verify()).toMatchObject([{ kind: 'removed', id }]);
});
