import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { DAY, Jwks, toTime, Topics } from '#contracts';
import { generateKey, Keyring, KeyringBehind, publicPart, Signer, vouchFor } from '#crypto';
import { aGrant, aUser, uuid } from '../../../test/support/fixtures.js';
import { claimedTenant } from './authenticate.js';
import { AuthorityView } from './authority-view.js';

const [current, retired, other, unlisted, voucherKey] = await Promise.all(
  [1, 2, 3, 4, 5].map(() => generateKey()),
);
const jwks = Jwks.parse({
  voucherKey: publicPart(voucherKey),
  keys: [
    { ...publicPart(retired), use: 'sig', service: 'grants', retiredAt: toTime(0) },
    { ...publicPart(current), use: 'sig', service: 'grants' },
    { ...publicPart(other), use: 'sig', service: 'approvals' },
  ],
});
/** The partitions of `acme`, and of the other tenant. */
const [HOME, AWAY] = [1, 0];
const OTHER_TENANT = 'initech';
const LATER = Date.now() + 10 * DAY;

function signed(change, key = current) {
  const { payload, signature } = new Signer(key, key.kid).sign({ ...change, at: toTime(0) });
  return { key: `${change.tenant}/${change.kind}/${change.id}/${change.version}`, value: payload, signature };
}

function grant(n, { key, version = 1, forgetAt = LATER, ...fields } = {}) {
  const [id, tenant] = [uuid(n), 'acme'];
  const body = { ...aGrant({ id }), purpose: 'genuine', ...fields };
  return signed({ kind: 'grant', tenant, id, version, by: 'alice', forgetAt: toTime(forgetAt), body }, key);
}

const userIn = (tenant) =>
  signed({ kind: 'user', tenant, id: 'alice', version: 1, by: 'root', body: aUser() });

/** Starts a view on a log that holds these messages. */
async function start(messages, needs = undefined) {
  const [records, leaderless, counted, none] = [[], new Set(), [], () => undefined];
  let deliver, load, forget;
  const bus = {
    partitionCount: async () => 2,
    read: async (_topic, _since, handler) => handler(records),
    async subscribe(_, handler) {
      deliver = handler;
      void handler(records);
    },
    async publish(batch) {
      if (batch.some(({ partition }) => leaderless.has(partition))) throw new Error('no leader');
      const added = batch.map(({ value, partition = HOME, ...message }, index) => ({
        ...{ ...message, partition, offset: records.length + index, at: 1 },
        value: value === null ? null : Buffer.from(value),
      }));
      records.push(...added);
      void deliver?.(added);
      return added;
    },
  };
  await bus.publish([userIn('acme'), ...messages]);
  const keyring = new Keyring(jwks);
  const verified = jest.spyOn(keyring, 'signerOf');
  const lifecycle = {
    ...{ readyWhen: none, stopping: new AbortController().signal },
    beforeStart: (task) => (load = task),
    every: (_, step) => (forget = step),
  };
  // The real log would try again for ever.
  const log = {
    warn: none,
    retrying(error) {
      if (leaderless.size === 0) throw error;
    },
  };
  const view = new AuthorityView(bus, keyring, log, new Topics(), lifecycle, needs);
  view.onGrant(({ id }) => counted.push(id));
  await load();
  const purposeOf = (n) => view.of('acme').grant(uuid(n))?.purpose;
  return { view, bus, records, leaderless, counted, verified, forget, purposeOf };
}

afterEach(() => jest.restoreAllMocks());

it("catching up for a tenant marks only its partition, so another's outage does not stop it", async () => {
  const { view, records, leaderless } = await start([]);
  leaderless.add(AWAY);
  const before = records.length;
  await view.catchUp(['acme']);
  expect(records.slice(before)).toMatchObject([{ key: 'marker', partition: HOME }]);
  await expect(view.catchUp([OTHER_TENANT])).rejects.toMatchObject({ code: 'unavailable' });
  await expect(view.catchUp()).rejects.toMatchObject({ code: 'unavailable' });
});

describe('the grants that the log holds at start', () => {
  const many = Array.from({ length: 100 }, (_, n) => n + 1);

  it('are verified once each, when they are first asked for, and only in their own tenant', async () => {
    const { view, verified, purposeOf } = await start([
      { ...userIn(OTHER_TENANT), partition: AWAY },
      ...many.map((n) => grant(n, { purpose: `é ${n}` })),
    ]);
    verified.mockClear();
    expect(view.grant(uuid(7))).toBe(view.of('acme').grant(uuid(7)));
    expect(verified).toHaveBeenCalledTimes(1);
    expect(many.map(purposeOf)).toEqual(many.map((n) => `é ${n}`));
    expect(view.of(OTHER_TENANT).user('alice')).toBeDefined();
    expect(view.of(OTHER_TENANT).grant(uuid(7))).toBeUndefined();
  });

  const purpose = 'forged';
  it.each([
    ["another service's signature", grant(1, { purpose, key: other })],
    ['a retired key', grant(1, { purpose, key: retired })],
    ["a stranger's key", grant(1, { purpose, key: unlisted })],
    ["another record's signature", { ...grant(1, { purpose }), signature: grant(1).signature }],
    ['a higher version', grant(1, { purpose, version: 2, key: other })],
    ['an early end', grant(1, { purpose, forgetAt: 0, key: other })],
    ["another tenant's partition", { ...grant(1, { purpose }), partition: AWAY }],
    ['no value', { ...grant(1), value: null }],
  ])('are neither made, hidden nor replaced by a record with %s', async (_, forgery) => {
    expect((await start([forgery])).purposeOf(1)).toBeUndefined();
    expect((await start([forgery, grant(1), forgery])).purposeOf(1)).toBe('genuine');
    const { bus, purposeOf } = await start([forgery]);
    await bus.publish([grant(1), forgery]);
    expect(purposeOf(1)).toBe('genuine');
  });

  it('count under any key, and hide no other change that is filed under theirs', async () => {
    const narrowed = { ...grant(2, { version: 2, purpose: 'narrowed' }), key: grant(2).key };
    const { purposeOf } = await start([{ ...grant(1), key: 'marker' }, grant(2), narrowed]);
    expect([1, 2].map(purposeOf)).toEqual(['genuine', 'narrowed']);
  });

  it('give way to a later version in either order, and are counted once', async () => {
    const narrowed = (n) => grant(n, { version: 2, purpose: 'narrowed' });
    const log = [grant(1), narrowed(1), narrowed(2), grant(2), grant(3), grant(3)];
    const { bus, purposeOf, counted } = await start(log);
    expect(purposeOf(3)).toBe('genuine');
    await bus.publish([narrowed(3), ...log]);
    expect([1, 2, 3].map(purposeOf)).toEqual(['narrowed', 'narrowed', 'narrowed']);
    expect(counted).toEqual([1, 2, 3].map(uuid));
  });

  it('are not taken for absent if this release cannot read them', async () => {
    const { view, purposeOf } = await start([grant(1, { maxEffect: 'of a later release' }), grant(2)]);
    for (let tries = 0; tries < 2; tries++) expect(() => purposeOf(1)).toThrow('this release cannot read');
    expect(claimedTenant({ signature: new Signer(other, uuid(1)).signBytes('') }, view)).toBeUndefined();
    expect(purposeOf(2)).toBe('genuine');
  });

  it('stop the view at a vouched key that the keyring lacks', async () => {
    const key = { ...unlisted, voucher: vouchFor(unlisted.kid, voucherKey) };
    await expect(start([grant(1), grant(2, { key })])).rejects.toThrow(KeyringBehind);
  });

  it('are forgotten when due, and those that shared their blocks are still checked and found', async () => {
    const isKept = (n) => n % 3 === 0;
    const { forget, purposeOf } = await start([
      grant(101, { key: other }),
      grant(102),
      grant(102, { version: 2, forgetAt: 1 }),
      ...many.map((n) => grant(n, { forgetAt: isKept(n) ? LATER : 1 })),
    ]);
    expect([1, 100].map(purposeOf)).toEqual(['genuine', 'genuine']);
    await forget();
    expect([...many, 101, 102].filter(purposeOf)).toEqual(many.filter(isKept));
  });
});

it('a view that needs no grants verifies and keeps none, until it is told to', async () => {
  const { view, bus, verified, purposeOf } = await start([grant(1), grant(2)], { grants: false });
  await bus.publish([grant(2, { version: 2, purpose: 'narrowed' })]);
  expect([1, 2].map(purposeOf)).toEqual([undefined, undefined]);
  expect(verified).toHaveBeenCalledTimes(1);
  await view.keepGrants();
  await bus.publish([grant(3)]);
  expect([1, 2, 3].map(purposeOf)).toEqual(['genuine', 'narrowed', 'genuine']);
});
