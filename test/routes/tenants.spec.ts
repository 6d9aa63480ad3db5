import { expect, test } from '@jest/globals';
import { refund } from '../e2e/support/bundle.js';
import { eventually } from '../support/stack.js';
import { departures, documentedOperations } from './documented.js';
import { eventOf, mapFew, wrongAnswers } from './request.js';
import { ENTRIES, isForPeople } from './table.js';
import { Tenant } from './tenant.js';

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
/** An empty list has nothing to leak, and the other two are about to change. */
const NOT_READY = /^\{"items":\[\]|"settled":false|"state":"policy_checked","integration"/;

const isRead = (call) => isForPeople(call) && call.route.startsWith('GET ');

/** Reading the audit adds to it. */
const isStill = ({ route }) => !route.startsWith('GET /v1/audit/') || route.endsWith('/retention');

const readAll = (tenant, calls) =>
  mapFew(calls.filter(isRead), async ({ route, sample }) => ({
    route,
    ...(await tenant.send(route, sample)),
  }));

async function inTurn(groups, send, isRight) {
  const faults = [];
  for (const group of groups) faults.push(...(await wrongAnswers(group, send, isRight)));
  return faults;
}

const namesAnId = ({ route }) => route.includes('{');

/**
 * Reads first, while the tenant is as it was made. Lists come before reads by id, since the caller's own trail
 * records each id that they have asked the audit for.
 */
const phasesOf = (calls) => [
  calls.filter((call) => isRead(call) && !namesAnId(call)),
  calls.filter((call) => isRead(call) && namesAnId(call)),
  calls.filter((call) => !isRead(call) && !call.isLast),
  ...calls.filter(({ isLast }) => isLast).map((call) => [call]),
];

const asOtherTenant = (theirs, calls, tellsNothing) =>
  inTurn(
    phasesOf(calls.filter((call) => isForPeople(call) || call.who === 'workload')),
    ({ route, sample }) => theirs.send(route, sample, theirs.credentialsFor({ by: sample.by })),
    (answer, call) =>
      (call.elsewhere ? answer.status === call.elsewhere : answer.status < 500) && tellsNothing(answer, call),
  );

/** A route that needs no role must keep one user's things from another. */
const asColleague = (ours, token, calls, tellsNothing) =>
  wrongAnswers(
    calls.filter(({ who, elsewhere, isShared }) => who === 'person' && elsewhere && !isShared),
    ({ route, sample }) => ours.send(route, sample, { token }),
    (answer, call) => [403, 404].includes(answer.status) && tellsNothing(answer, call),
  );

/** With nothing, with a person's token, and with another grant's key. */
function withoutTheKey(ours, theirs, calls) {
  const attempts = [{}, { token: ours.tokens.rep }, { holder: { ...ours.task, key: theirs.task.key } }];
  return wrongAnswers(
    calls
      .filter(({ who }) => who === 'workload' || who === 'mcp')
      .flatMap((call) => attempts.map((credentials) => ({ ...call, credentials }))),
    ({ route, sample, credentials }) => ours.send(route, sample, credentials),
    ({ status }) => status === 401,
  );
}

/** Pushed to another tenant, and with no signature. */
function asFalseTransmitter(ours, theirs, calls) {
  const { route, sample } = calls.find((call) => call.route === 'POST /v1/signals/{tenant}');
  return wrongAnswers(
    [{ ids: [theirs.world.tenant] }, { raw: sample.raw.replace(/[^.]+$/, '') }].map((change) => ({
      route,
      change,
    })),
    ({ change }) => ours.send(route, { ...sample, ...change }),
    ({ status }) => status === 400,
  );
}

/** Each call works, and it and its answer are as the OpenAPI document says. */
async function asOwner(ours, calls) {
  const [operations, undocumented] = [await documentedOperations(ours.world.url), []];
  const failed = await inTurn(
    phasesOf(calls),
    async (call) => {
      const { route, sample, who, isSpent } = call;
      const fresh = isSpent ? await ENTRIES.find((entry) => entry.route === route).sample(ours) : sample;
      const answer = await ours.send(route, fresh, who === 'anyone' ? {} : undefined);
      if (operations.has(route))
        undocumented.push(
          ...departures(operations.get(route), call, answer).map((fault) => `${route}: ${fault}`),
        );
      return answer;
    },
    ({ status }, { here, statuses }) => (here ? status === here : status < 400 && statuses.includes(status)),
  );
  return [...failed, ...undocumented];
}

test("no route shows or changes a tenant's things for anyone else, and each works for their owner", async () => {
  const [ours, theirs] = await Promise.all([
    Tenant.create().then((tenant) => tenant.furnish()),
    Tenant.create(),
  ]);
  const calls = await mapFew(ENTRIES, async (entry) => ({ ...entry, sample: await entry.sample(ours) }));
  await ours.world.putUser('colleague');
  const before = await eventually(async () => {
    const answers = await readAll(ours, calls);
    expect(answers.filter(({ text }) => NOT_READY.test(text))).toEqual([]);
    return answers;
  });

  const marks = [
    ours.world.tenant,
    ours.world.shop.url,
    ours.mark,
    ...new Set(JSON.stringify(before).match(UUID)),
  ];
  const tellsNothing = ({ text }, { sample }) =>
    marks.every((mark) => !text.includes(mark) || JSON.stringify(sample).includes(mark));
  const faults = {
    otherTenant: await asOtherTenant(theirs, calls, tellsNothing),
    colleague: await asColleague(ours, await ours.world.token('colleague'), calls, tellsNothing),
    withoutTheKey: await withoutTheKey(ours, theirs, calls),
    transmitter: await asFalseTransmitter(ours, theirs, calls),
    after: await readAll(ours, calls.filter(isStill)),
    owner: await asOwner(ours, calls),
  };
  expect(faults).toEqual({
    ...{ otherTenant: [], colleague: [], withoutTheKey: [], transmitter: [], owner: [] },
    after: before.filter(isStill),
  });
});

test("a workload gets neither another tenant's attachment by its digest, nor its intent by its request id", async () => {
  const [ours, theirs] = await Promise.all([Tenant.create(), Tenant.create()]);
  const file = await ours.task.workload.contents.upload(ours.mark, { name: 'a.txt' });
  const event = eventOf('writ.intent.v1', refund('1', { file }));
  const own = await ours.make('POST /v1/intents', { event });
  const other = await theirs.make('POST /v1/intents', { event });
  expect(own.state).toMatch(/policy_checked|awaiting_approval/);
  expect(other).toMatchObject({ status: 'denied', reason: { code: 'content_missing' } });
  expect(other.intentId).not.toBe(own.intentId);
});
