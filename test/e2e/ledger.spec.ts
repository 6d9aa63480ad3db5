import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { verifyConsistency, verifyEvidence, verifyInclusion } from '#client';
import { fromWindows, jsonFromWindows, NON_ASCII } from '../support/saved.js';
import { eventually, temporaryDirectory, writ } from '../support/stack.js';
import { note, read, refund } from './support/bundle.js';
import { sql } from './support/inside.js';
import { World } from './support/world.js';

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
  async function expectNew(kind, id, statement, parameters) {
    await sql(statement, parameters);
    const fresh = (await verify()).faults.filter((fault) => fault.id && !seen.has(JSON.stringify(fault)));
    for (const fault of fresh) seen.add(JSON.stringify(fault));
    expect(fresh).toContainEqual(expect.objectContaining({ kind, id }));
  }
  const editDocument = (kind) =>
    `UPDATE ledger.documents SET payload = replace(payload, 'Private', 'Innocent') WHERE intent_id = $1 AND kind = '${kind}'`;

  await expectNew('changed', ids[0], editDocument('details'), [ids[0]]);
  await expectNew(
    'changed',
    ids[1],
    `DELETE FROM ledger.documents WHERE intent_id = $1 AND kind = 'approval'`,
    [ids[1]],
  );
  await expectNew('changed', ids[1], editDocument('intent'), [ids[1]]);
  await expectNew(
    'changed',
    ids[2],
    `UPDATE ledger.documents SET signature = left(signature, -8) || 'AAAAAAAA' WHERE intent_id = $1 AND kind = 'intent'`,
    [ids[2]],
  );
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
  await expectNew('removed', ids[1], 'DELETE FROM ledger.leaves WHERE log = $1 AND index = 1', [log]);
  await expectNew(
    'reordered',
    ids[3],
    `UPDATE ledger.leaves a SET payload = b.payload, signature = b.signature FROM ledger.leaves b WHERE a.log = $1 AND b.log = $1 AND a.index IN (3, 4) AND b.index = 7 - a.index`,
    [log],
  );
  expect((await world.admin.ledger.checkpoint()).payload).toContain('"treeSize":5');
});

test("a record's details are taken only from its own row of that kind", async () => {
  const { world, ids, verify, exported } = await audited();
  await sql(
    `INSERT INTO ledger.documents SELECT other, digest, tenant, kind, replace(payload, 'Private', 'Innocent'), ''
     FROM ledger.documents, unnest($2::uuid[]) AS other WHERE intent_id = $1 AND kind = 'details'`,
    [ids[0], ids.slice(1)],
  );
  expect(JSON.stringify(await world.admin.auditRecords().all())).not.toContain('Innocent');

  await sql(`UPDATE ledger.documents SET kind = 'note' WHERE intent_id = $1 AND kind = 'details'`, [ids[0]]);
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

test('a log that is cut back verifies by itself, and not against an earlier checkpoint', async () => {
  const { ids, log, keys, verify, exported } = await audited();
  await sql('DELETE FROM ledger.checkpoints WHERE log = $1 AND size = 5', [log]);
  await sql('DELETE FROM ledger.leaves WHERE log = $1 AND index = 4', [log]);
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
  for (const table of ['records', 'trail', 'changes', 'leaves', 'nodes', 'checkpoints']) {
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
