import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { verifyEvidence } from '#client';
import { Assertion } from '#contracts';
import { challengeToSign } from '#contracts/statements';
import { Authenticator } from '../support/authenticator.js';
import { eventually, launch } from '../support/stack.js';
import { on, refund } from './support/bundle.js';
import { signerOf, tap } from './support/inside.js';
import { afterTest, problem, World } from './support/world.js';

const [REQUIRED, REFUSED] = [problem(403, 'passkey_required'), problem(403, 'assertion_refused')];
const TERMS = {
  tools: ['refunds.create'],
  resources: ['order:*'],
  limits: { calls: 5, each: { amount: '50', currency: 'AUD' } },
};
const CONSENT = { ...TERMS, agent: 'assistant', expiresIn: '1h' };

/** Enrols a passkey, and returns how its owner's browser signs what it shows. */
async function enrol(world, user = 'rep') {
  const client = await world.signIn(user, { mfa: true });
  const device = new Authenticator(world.url);
  const { challenge } = await client.call('POST /v1/passkeys/options', {});
  await client.call('POST /v1/passkeys', { body: { name: 'Phone', credential: device.create(challenge) } });
  return async (shown) => device.get(await challengeToSign({ tenant: world.tenant, user }, shown));
}

/** What someone who has taken over `approvals` can do with its key. */
async function subvert(world) {
  const [texts, signer] = [await tap(world, 'internal.held'), signerOf('approvals')];
  const [at, expiresAt] = [new Date().toISOString(), new Date(Date.now() + 600_000).toISOString()];
  const authentication = { methods: ['mfa'], mfa: true, time: at };
  return {
    vote: (assertion) => ({
      approvers: [{ user: 'rep', at, authentication, assertion: assertion && Assertion.parse(assertion) }],
    }),
    async approve({ id, intentId, fingerprint, display, outcome }, answer) {
      const { dossier } = JSON.parse(
        await eventually(() => texts.find((each) => each.includes(intentId)) ?? false),
      );
      const approval = {
        kind: 'approval',
        id,
        intentId,
        fingerprint,
        display,
        at,
        expiresAt,
        status: 'approved',
      };
      dossier.documents.push(signer.sign({ ...approval, approvers: [], ...answer }));
      await world.bus.publish([
        { topic: 'writ.internal.approved', key: intentId, value: JSON.stringify({ dossier }) },
      ]);
      return outcome;
    },
    async append(kind, body, version) {
      const topic = 'writ.internal.authority';
      const change = { kind, tenant: world.tenant, id: body.id, version, by: 'rep', at, body };
      const { payload: value, signature } = signer.sign(change);
      const partitions = [...Array(await world.bus.partitionCount(topic)).keys()];
      await world.bus.publish(
        partitions.map((partition) => ({ topic, partition, key: randomUUID(), value, signature })),
      );
    },
  };
}

/** Starts a command that hands over to the browser, and gives the link that it prints. */
async function handOver(world, user, args, input = '') {
  const token = await world.token(user, { roles: ['admin', 'policy-admin'] });
  const cli = launch([...args, '--comment', 'Fine & #1'], {
    env: { WRIT_URL: world.url, WRIT_TOKEN: token },
    input,
  });
  afterTest(() => cli.process.kill());
  await eventually(() => expect(cli.output()).toContain('Waiting for you there'));
  return { link: cli.output().match(/http:\/\/localhost\S+\/approvals\/\S+/)[0], finished: cli.finished };
}

async function signedConsent({ rep }, sign, request = CONSENT) {
  const draft = await rep.call('POST /v1/consents/drafts', { body: request });
  const assertion = await sign({ kind: 'consent', request, draft });
  return { ...request, draft: { id: draft.terms.id, expiresAt: draft.terms.expiresAt }, assertion };
}

test('a stolen token approves nothing, and a passkey approves what it signed, as an auditor can check', async () => {
  const world = await World.create(({ rules }) =>
    rules.push({
      id: 'with-text',
      tools: ['refunds.create'],
      when: 'has(args.text)',
      then: 'require_approval',
      approval: { stepUp: true },
    }),
  );
  const { rep, admin, shop } = world;
  await admin.ledger.setRetention({ keep: '1s' });
  const task = await world.task();
  const old = await rep.consents.give(CONSENT);
  const sign = await enrol(world);
  const thief = await world.signIn('rep', { mfa: true });
  expect((await rep.consents.get(old.id)).unsignedTools).toEqual(TERMS.tools);

  const items = await Promise.all(
    [refund('11'), refund('12', { text: 'Sorry' })].map((call) => world.propose(task, call)),
  );
  const [first, second] = items;
  const requests = items.map(({ id, fingerprint }) => ({ id, fingerprint }));
  const plan = await rep.consents.plan((await task.workload.plans.propose(TERMS)).id);
  expect([first.needs, second.needs, plan.needs]).toEqual(['passkey', 'passkey', 'passkey']);
  const forFirst = await sign({ kind: 'approval', items: [first] });
  for (const [attempt, refusal] of [
    [() => first.approve(thief), REQUIRED],
    [() => thief.consents.give(CONSENT), REQUIRED],
    [() => thief.consents.approvePlan(plan.id, { fingerprint: plan.fingerprint }), REQUIRED],
    [() => thief.approve(second.id, { fingerprint: second.fingerprint, assertion: forFirst }), REFUSED],
    [() => thief.inbox.approveAll({ requests, assertion: forFirst }), REFUSED],
  ])
    await expect(attempt()).rejects.toMatchObject(refusal);
  expect(shop.received).toEqual([]);

  await rep.inbox.approveAll({ requests, assertion: await sign({ kind: 'approval', items }) });
  const replies = await Promise.all(items.map(({ outcome }) => outcome));
  const consent = await signedConsent(world, sign);
  await rep.consents.give(consent);
  replies.push(await world.send(task, refund('13')));
  await rep.consents.withdraw(consent.draft.id);
  await expect(thief.consents.give(consent)).rejects.toMatchObject(problem(409, 'conflict'));
  await expect(thief.consents.give({ ...consent, draft: undefined })).rejects.toMatchObject(REFUSED);
  const assertion = await sign({ kind: 'plan', item: plan });
  await rep.consents.approvePlan(plan.id, { fingerprint: plan.fingerprint, assertion });
  replies.push(await world.send(task, refund('14')));
  expect(replies.map(({ status }) => status)).toEqual(Array(4).fill('succeeded'));
  expect(shop.received).toHaveLength(4);
  expect(JSON.stringify(await world.record(first))).not.toContain(second.fingerprint);

  const strong = await world.signIn('root', { roles: ['admin'], mfa: true });
  await strong.call('DELETE /v1/users/{id}/passkeys', { id: 'rep' });
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  const exported = async (redacted) =>
    (await text(await admin.ledger.evidence({ redacted }))).trimEnd().split('\n');
  const erased = await eventually(async () => {
    await admin.ledger.erase({});
    const result = await verifyEvidence(await exported(false), { keys });
    return (result.counts.erased === 4 || result.faults.length > 0) && result;
  });
  const lines = await exported(true);
  for (const result of [erased, await verifyEvidence(lines, { keys })])
    expect(result).toMatchObject({ withPasskey: 4, faults: [], unproved: [] });
  const keyless = lines.map((line) => JSON.stringify({ ...JSON.parse(line), passkeys: undefined }));
  expect((await verifyEvidence(keyless, { keys })).faults).toHaveLength(4);
});

test("approvals' own key cannot say yes for a person who has a passkey", async () => {
  const world = await World.create();
  const [task, sign, approvals] = [await world.task(), await enrol(world), await subvert(world)];
  const held = await Promise.all(Array.from({ length: 6 }, () => world.propose(task, refund())));
  const [genuine, ...others] = held;
  const assertion = await sign({ kind: 'approval', items: [genuine] });

  const request = await signedConsent(world, sign);
  const { terms } = await world.rep.call('POST /v1/consents/drafts', { body: request });
  await world.rep.consents.give(request);
  const { approval } = await world.record(await world.send(task, refund('1')));
  const withdrawal = await world.rep.consents.withdraw(terms.id);
  await approvals.append('withdrawal', { ...withdrawal, lifted: true }, 2);
  const copied = { ...approval.consent, id: randomUUID() };
  const backdated = {
    ...copied,
    id: randomUUID(),
    createdAt: '2020-01-01T00:00:00.000Z',
    assertion: undefined,
  };
  for (const consent of [copied, backdated]) await approvals.append('consent', consent, 1);

  const lies = [
    [approvals.vote(), 'approval_insufficient'],
    // Another intent, though it has the very same effect.
    [approvals.vote(assertion), 'approval_insufficient'],
    [{ consent: approval.consent }, 'revoked'],
    [{ consent: copied }, 'approval_insufficient'],
    [{ consent: backdated }, 'approval_insufficient'],
  ];
  const replies = await Promise.all(lies.map(([answer], index) => approvals.approve(others[index], answer)));
  expect(replies.map(({ reason }) => reason.code)).toEqual(lies.map(([, code]) => code));
  expect(world.shop.received).toHaveLength(1);

  expect((await approvals.approve(genuine, approvals.vote(assertion))).status).toBe('succeeded');
  expect(world.shop.received).toHaveLength(2);
});

test('a record of passkeys that is erased from the authority log is published again', async () => {
  const world = await World.create();
  await enrol(world);
  const [topic, key, seen] = ['writ.internal.authority', `${world.tenant}/passkeys/rep/1`, []];
  await world.bus.subscribe({ topic, from: 'start' }, async (records) => {
    seen.push(...records.filter((record) => record.key === key));
  });
  const { partition, value } = await eventually(() => seen[0] ?? false);
  await world.bus.publish([{ topic, partition, key, value: null }]);
  // Each replica of the owner may publish it.
  const fromErasure = () => seen.slice(seen.findIndex((record) => record.value === null));
  await eventually(() => expect(fromErasure().slice(0, 2)).toMatchObject([{ value: null }, { value }]));
});

test.each([{ calls: 1, each: TERMS.limits.each }, { spend: [{ amount: '15', currency: 'AUD' }] }])(
  'dispatch holds a signed consent to %j, of which a failed call takes nothing',
  async (limits) => {
    const world = await World.create();
    const [task, sign, approvals] = [await world.task(), await enrol(world), await subvert(world)];
    const held = [];
    for (const amount of ['11', '12']) held.push(await world.propose(task, refund(amount)));
    await world.rep.consents.give(await signedConsent(world, sign, { ...CONSENT, limits }));
    const { respond } = world.shop;
    world.shop.respond = (_, response) => response.writeHead(400).end();
    const failed = await world.send(task, refund('10'));
    expect(failed.status).toBe('failed');
    const { consent } = (await world.record(failed)).approval;
    world.shop.respond = respond;

    expect((await approvals.approve(held[0], { consent })).status).toBe('succeeded');
    expect((await approvals.approve(held[1], { consent })).reason.code).toBe('limit_exceeded');
    expect(world.shop.received).toHaveLength(2);
  },
);

test('someone who enrols after their vote is asked again, and the CLI waits for their signed yes to a group', async () => {
  const world = await World.create(({ rules }) =>
    rules.push({ id: 'two', then: 'require_approval', approval: { role: 'finance', count: 2 } }),
  );
  const ann = await world.person('ann', { roles: ['finance'] });
  const held = await world.propose(await world.task(), refund(), ann);
  await held.approve(ann);
  expect(await ann.inbox.groups().all()).toEqual([]);

  const sign = await enrol(world, 'ann');
  const item = await ann.approval(held.id);
  expect(item).toMatchObject({ approvers: [], needs: 'passkey' });
  const { link, finished } = await handOver(
    world,
    'ann',
    ['approvals', 'approve-group', item.group],
    'yes\n',
  );
  expect(link).toContain(`/approvals/group/${item.group.replace('sha256:', '')}#comment=`);
  const assertion = await sign({ kind: 'approval', items: [item] });
  await ann.approve(item.id, { fingerprint: item.fingerprint, assertion });
  expect((await finished).code).toBe(0);
  await expect(held.approve(ann)).rejects.toMatchObject(REQUIRED);
});

test('an extension, an elevation and a proposed bundle need the passkey too', async () => {
  const world = await World.create();
  const boss = await world.person('boss', {}, { roles: ['admin', 'policy-admin'] });
  const [asRep, asBoss] = [await enrol(world), await enrol(world, 'boss')];
  const { workload } = await world.task({ permissions: on('order:o-1') });
  const wider = { permissions: on('order:*') };
  const extension = await workload.authority.extend(wider);
  const elevation = await world.rep.access.requestElevation({
    ...wider,
    agent: 'clerk',
    expiresIn: '1h',
    reason: 'Busy',
  });
  await world.apply((bundle) => (bundle.changes = { confirm: true }));
  const { proposal } = await world.apply((bundle) => bundle.internalDomains.push('other.example'));

  for (const [kind, { id }, client, sign, path, verb, status] of [
    ['extension', extension, world.rep, asRep, '/v1/extensions/{id}', 'confirm', 'confirmed'],
    ['elevation', elevation, boss, asBoss, '/v1/elevations/{id}', 'approve', 'approved'],
    ['proposal', proposal, boss, asBoss, '/v1/bundles/proposals/{id}', 'confirm', 'confirmed'],
  ]) {
    const { needs, digest, fingerprint } = await client.call(`GET ${path}`, { id });
    const yes = (assertion) =>
      client.call(`POST ${path}/${verb}`, { id, body: { digest, fingerprint, assertion } });
    const item = { id, fingerprint: fingerprint ?? digest };
    expect(needs).toBe('passkey');
    await expect(yes()).rejects.toMatchObject(REQUIRED);
    await expect(yes(await sign({ kind, item: { ...item, id: randomUUID() } }))).rejects.toMatchObject(
      REFUSED,
    );
    const command = {
      extension: ['extensions', verb, id, '--fingerprint', fingerprint],
      elevation: ['elevations', verb, id, '--fingerprint', fingerprint],
      proposal: ['bundle', verb, id, '--digest', digest],
    }[kind];
    const { link, finished } = await handOver(world, client === boss ? 'boss' : 'rep', command);
    expect(link).toContain(`/approvals/${kind}/${id}#comment=Fine+%26+%231`);
    const assertion = await sign({ kind, item });
    expect(await yes(assertion)).toMatchObject({ status });
    expect((await finished).code).toBe(0);
    await eventually(async () =>
      expect(await world.admin.changes({ kind, action: status }).all()).toMatchObject([
        { id, after: { assertion: Assertion.parse(assertion) } },
      ]),
    );
  }
});

test("a plain auditor learns neither a consent's nor a plan's money or condition, and still verifies the yes", async () => {
  const world = await World.create();
  const { rep, admin } = world;
  const [task, sign] = [await world.task(), await enrol(world)];
  const each = { amount: '7312.25', currency: 'AUD' };
  const terms = { ...TERMS, limits: { calls: 5, each, spend: [each] }, when: 'args.amount != "9182.50"' };
  const request = await signedConsent(world, sign, { ...CONSENT, ...terms });
  await rep.consents.give(request);
  const consented = await world.record(await world.send(task, refund('13')));
  await rep.consents.withdraw(request.draft.id);
  const proposed = await task.workload.plans.propose(terms);
  const plan = await rep.consents.plan(proposed.id);
  const assertion = await sign({ kind: 'plan', item: plan });
  await rep.consents.approvePlan(plan.id, { fingerprint: plan.fingerprint, assertion });
  const planned = await world.record(await world.send(task, refund('14')));
  for (const { approval } of [consented, planned])
    expect(approval.consent).toMatchObject({ limits: terms.limits, when: request.when });

  const token = await world.token('eve', { roles: ['auditor'] });
  const read = async (path) =>
    (await fetch(world.url + path, { headers: { authorization: `Bearer ${token}` } })).text();
  await eventually(async () => expect((await read('/v1/audit/changes')).match(/"given"/g)).toHaveLength(2));
  const paths = ['records', 'changes', 'evidence?log=records', 'evidence?log=changes'];
  const seen = await Promise.all(paths.map((path) => read(`/v1/audit/${path}`)));
  for (const answer of seen) {
    expect(answer).toContain(plan.id);
    for (const hidden of ['7312.25', '9182.50', consented.approval.consent.salt, plan.terms.salt])
      expect(answer).not.toContain(hidden);
  }
  const keys = (await world.http('GET', '/.well-known/jwks.json')).body;
  for (const lines of [seen[2], await text(await admin.ledger.evidence({}))])
    expect(await verifyEvidence(lines.trimEnd().split('\n'), { keys })).toMatchObject({
      withPasskey: 2,
      faults: [],
    });
});

test("a draft under the id of another person's consent does not tell its salt", async () => {
  const world = await World.create();
  const { terms } = await world.rep.call('POST /v1/consents/drafts', { body: CONSENT });
  const body = { ...CONSENT, draft: { id: terms.id, expiresAt: terms.expiresAt } };
  const saltFor = async (person) => (await person.call('POST /v1/consents/drafts', { body })).terms.salt;
  expect(await saltFor(world.rep)).toBe(terms.salt);
  expect(await saltFor(await world.person('colleague'))).not.toBe(terms.salt);
});
