import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { verifyEvidence } from '#client';
import { writ } from '../support/stack.js';
import { message, note, refund } from './support/bundle.js';
import { TERMS, unasked } from './support/consents.js';
import { problem, World } from './support/world.js';

const RULES = [
  { id: 'no-notes', tools: ['notes.add'], then: 'deny' },
  { id: 'large', tools: ['refunds.create'], when: 'money.minor > 5000', then: 'deny' },
  { id: 'draft', tools: ['messages.send'], when: 'args.text == "Draft"', then: 'deny', mode: 'observe' },
];
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();
const until = (end) => (bundle) => (bundle.observe = { agents: ['assistant'], until: end });

test('an observed agent goes on, the audit lists what would have happened, and the end enforces', async () => {
  const world = await World.create((bundle) => (bundle.rules = RULES));
  await expect(world.apply(until(inDays(31)))).rejects.toMatchObject(
    problem(400, 'invalid_request', '30 days'),
  );
  const { version } = await world.apply(until(inDays(7)));
  expect((await world.admin.bundles.differences(version)).differences).toMatchObject([
    { path: 'observe', loosens: expect.stringContaining('assistant') },
  ]);
  const task = await world.task();
  const noted = await unasked(world, task, note());
  const asked = await unasked(world, task, message('a@else.example'));
  const terms = { ...TERMS, tools: ['messages.send', 'refunds.create'] };
  const consent = await world.rep.consents.give(terms);
  const drafted = await unasked(world, task, message('a@else.example', 'Draft'));
  expect(world.shop.received).toHaveLength(3);
  expect(JSON.stringify([noted, asked, await task.workload.preview(note())])).not.toMatch(/observ|no-notes/);
  await world.expectDenied(world.send(await world.delegate(task), note()), 'denied_by_rule', 3);

  const records = await Promise.all([noted, asked, drafted].map((each) => world.record(each)));
  expect(records).toMatchObject([
    { observed: { verdict: 'deny', decidedBy: { name: 'no-notes' } } },
    { observed: { verdict: 'require_approval', decidedBy: { layer: 'floor' } } },
    { observed: { hasConsent: true }, observedRules: [{ rule: 'draft', would: 'deny' }], approval: null },
  ]);
  expect(await world.rep.consents.get(consent.id)).toMatchObject({ spent: { calls: 0 } });

  const env = { WRIT_URL: world.url, WRIT_TOKEN: await world.token('eve', { roles: ['auditor'] }) };
  const [search, show, doctor] = await Promise.all(
    ['audit search --would deny', `audit show ${noted.intentId}`, 'doctor'].map((line) =>
      writ(line.split(' '), { env }),
    ),
  );
  expect(search.stdout.match(/succeeded \(observed: would deny\)/g)).toHaveLength(2);
  expect(show.stdout).toContain('would have been denied');
  expect(doctor.stdout).toMatch(/NOT ENFORCED, for assistant until.*NOT ENFORCED: draft/s);
  expect(await world.admin.auditRecords({ would: 'require_approval' }).all()).toMatchObject([
    { intentId: asked.intentId },
  ]);

  // The consent would cover both, but a rule objects, so a person is asked.
  expect(await world.approved(task, refund('60'))).toMatchObject({ status: 'succeeded' });
  const waiting = await world.propose(task, refund('70'));
  await world.apply(until('2020-01-01'));
  await waiting.approve().catch(() => {});
  await world.expectDenied(waiting.outcome, 'denied_by_rule', 4);
  await world.expectDenied(world.send(task, note()), 'denied_by_rule', 4);

  expect(await world.admin.reports.replay({}, () => {})).toMatchObject({ different: 0 });
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  const evidence = await text(await world.admin.ledger.evidence());
  expect(await verifyEvidence(evidence.split('\n'), { keys })).toMatchObject({ faults: [] });
});

test('a suggestion counts the prompts that observed calls would have met once a consent was used up', async () => {
  const world = await World.create();
  const task = await world.task();
  const send = async (words) => world.record(await unasked(world, task, message('a@else.example', words)));
  await world.rep.consents.give({ ...TERMS, tools: ['messages.send'], limits: { calls: 3 } });
  await send('Before');
  const from = new Date().toISOString();
  await world.apply(until(inDays(7)));
  for (const words of ['One', 'Two', 'Three', 'Four']) await send(words);

  for (const range of [{}, { from }]) {
    const suggestion = await world.admin.reports.suggest({ agent: 'assistant', ...range });
    expect(suggestion).toMatchObject({ observed: 4, prompts: 2 });
  }
});
