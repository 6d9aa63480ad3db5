import { text } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import pg from 'pg';
import { Facts } from '../../apps/audit/src/migrations/facts.js';
import { connection, eventually, writ } from '../support/stack.js';
import { read, refund } from './support/bundle.js';
import { PACKED_DOCUMENTS } from './support/ledger.js';
import { afterTest, World } from './support/world.js';

/** The tenant's facts as they are, and as the migration makes them from the ledger. */
async function factsBeforeAndAfterMigrating({ tenant }) {
  const client = new pg.Client(connection().postgres);
  await client.connect();
  afterTest(() => client.end());
  const query = async (...statement) => (await client.query(...statement)).rows;
  const facts = () => query('SELECT * FROM audit.facts WHERE tenant = $1 ORDER BY id', [tenant]);
  const before = await facts();
  await query('BEGIN');
  // The migration only ever meets a row for each document.
  await query(`INSERT INTO ledger.documents ${PACKED_DOCUMENTS}`, [tenant]);
  await query('SET LOCAL ROLE audit; DROP TABLE audit.facts');
  await new Facts().up({ query });
  const after = await facts();
  await query('ROLLBACK');
  return [before, after];
}

test('amounts are totalled exactly, shown only to the role, and erased with the arguments', async () => {
  const world = await World.create(({ connectors, rules }) => {
    connectors.push({
      ...connectors[0],
      id: 'trial',
      auth: { kind: 'bearer', secret: 'trial-key' },
      baseUrl: `${connectors[0].baseUrl}/trial`,
    });
    connectors[0].sandbox = 'trial';
    const when = 'has(args.items)';
    rules.push({
      id: 'try',
      tools: ['refunds.create'],
      when,
      then: 'oblige',
      obligations: { sandbox: true },
    });
  });
  const { admin, rep, shop } = world;
  await admin.putSecret('trial-key', { value: `${world.secret}-trial`, destination: `${shop.url}/v2/trial` });
  const task = await world.task();
  const paid = async (...call) => world.record(await world.approved(task, refund(...call)));

  await admin.ledger.setRetention({ keep: '1s' });
  const erased = await paid('4242.42');
  await eventually(async () => {
    await admin.ledger.erase();
    return (await admin.auditRecord(erased.intentId)).erased === true;
  });
  await admin.ledger.setRetention({ keep: '30d' });

  await paid('99999999999999.99', { text: 'a\0b' });
  await paid('500', { currency: 'JPY' });
  await paid('3.00', { items: 1 });
  const rejected = await world.propose(task, refund('7.00'));
  await rejected.reject();
  await world.record(await rejected.outcome);
  await world.record(await world.send(task, read('a.b')));
  await rep.consents.give({
    ...{ agent: 'assistant', tools: ['refunds.create'], resources: ['order:o-2'], expiresIn: '1h' },
    limits: { spend: [{ amount: '50', currency: 'AUD' }] },
  });
  await world.record(await world.send(task, refund('0.02', { order: 'o-2' })));
  shop.respond = (_, response) => response.destroy();
  const lost = await paid('12.50');

  const aud = async () => (await admin.reports.totals({ by: 'currency', from: '1h' })).items[0];
  expect(await aud()).toMatchObject({
    currency: 'AUD',
    succeeded: { calls: 2, amount: '100000000000000.01' },
    unknown: { calls: 1, amount: '12.50' },
    denied: { calls: 1, amount: '7.00' },
    sandbox: { calls: 1, amount: '3.00' },
    failed: { calls: 0, amount: '0.00' },
  });
  await admin.reconcile({ intentId: lost.intentId, status: 'succeeded', evidence: 'The shop has it.' });
  await world.record(lost, 2);
  expect(await aud()).toMatchObject({ succeeded: { amount: '100000000000012.51' }, unknown: { calls: 0 } });
  expect((await admin.reports.totals({ tool: 'refunds.create' })).items).toMatchObject([
    { agent: 'assistant', tool: 'refunds.create', currency: 'AUD' },
    { currency: 'JPY', succeeded: { calls: 1, amount: '500' } },
    { currency: null, succeeded: { calls: 1 }, erased: 1 },
  ]);

  const csv = async (by) => text(await by.reports.export({ format: 'csv', tool: 'refunds.create' }));
  const rows = parse(await csv(admin), { columns: true });
  expect(Object.keys(rows[0]).slice(22, 26)).toEqual(['complete', 'sandbox', 'amount', 'amountValue']);
  expect(rows.filter((_, index) => [0, 4, 5, 6].includes(index))).toMatchObject([
    { amount: '', amountValue: '', withheld: 'erased', allowedBy: 'rep' },
    { allowedBy: '', rejectedBy: 'rep' },
    { amountValue: '0.02', currency: 'AUD', allowedBy: 'rep', allowedThrough: 'consent' },
    { amount: '{"amount":"12.50","currency":"AUD"}', allowedThrough: 'vote', reconciledBy: 'root' },
  ]);

  const auditor = await world.signIn('auditor', { roles: ['auditor'] });
  const totals = await auditor.reports.totals({ by: 'currency' });
  expect(totals).toMatchObject({ redacted: true, items: [{ currency: null, succeeded: { calls: 6 } }] });
  expect(JSON.stringify(totals)).not.toContain('amount');
  const seen = JSON.stringify([await auditor.auditRecords().all(), await csv(auditor)]);
  expect(seen).not.toMatch(/99999999999999|JPY|"12\.50/);

  const found = async (resource) => (await auditor.auditRecords({ resource, limit: 3 }).all()).length;
  const patterns = ['ORDER:*', 'order:**', 'order:*/*', 'order:O-2', 'order:o-*', 'orde:*'];
  expect(await Promise.all(patterns.map(found))).toEqual([8, 8, 0, 1, 0, 0]);

  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('cfo', { roles: ['auditor-sensitive'] }) };
  const today = lost.decisions[0].at.slice(0, 10);
  const [search, sums, shown] = await Promise.all(
    [`search --from 7d --to ${today} --resource order:**`, 'totals --by agent', `show ${lost.intentId}`].map(
      async (command) => (await writ(['audit', ...command.split(' ')], { env })).stdout,
    ),
  );
  expect(search).toMatch(/AUD 0\.02 +rep \(consent\)/);
  expect(sums).toMatch(/assistant +AUD +100000000000012\.51 in 3 calls[^]*leave out 1 call whose/);
  expect(shown).toMatch(/amount AUD 12\.50[^]*unknown at[^]*succeeded at/);

  const [before, after] = await factsBeforeAndAfterMigrating(world);
  expect(after).toEqual(before);
  expect(JSON.stringify(after)).not.toContain('4242.42');
});
