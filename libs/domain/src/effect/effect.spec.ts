import { createHash } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { httpRequestOf } from '#connectors/checks';
import { Effect, InvalidInput } from '#contracts';
import { canonicalJson } from '#crypto';
import { matches } from '#domain';
import {
  aGrant,
  aTool,
  CONNECTOR,
  derived,
  REFUND,
  SEEDED,
  uuid,
} from '../../../../test/support/fixtures.js';

const refund = (args: object) => derived({ order: 'o-1', ...args }, { tool: REFUND });

describe('an effect', () => {
  it('takes identity from the grant and risk from the catalog', () => {
    expect(refund({ amount: '120' }).effect).toMatchObject({
      ...{ tenant: 'acme', principal: 'alice', actor: 'bot', task: uuid(1), audience: 'shop' },
      ...{ category: 'funds', scope: 'orders', resources: ['order:o-1'] },
      money: { amount: '120.00', currency: 'AUD' },
    });
  });

  it('has defaults in its arguments and request, and leaves the submitted ones alone', () => {
    const submitted = { order: 'o-1', amount: '5' };
    const { effect } = derived(submitted, { tool: REFUND });
    expect(httpRequestOf(aTool(REFUND), effect.arguments).body).toBe(
      '{"order":"o-1","amount":"5.00","currency":"AUD"}',
    );
    expect(submitted).toEqual({ order: 'o-1', amount: '5' });
  });

  it('keeps absent apart from null', () => {
    const [absent, nulled] = [derived({ order: '1' }), derived({ order: '1', note: null })];
    expect(Object.keys(absent.effect.arguments)).toEqual(['order']);
    expect(httpRequestOf(aTool(), absent.effect.arguments).body).toBe('{"order":"1"}');
    expect(nulled.fingerprint).not.toBe(absent.fingerprint);
  });

  it('is at most 512 KiB', () => {
    expect(() => derived({ order: '1', note: 'a'.repeat(512 * 1024) })).toThrow(
      'arguments: with defaults and resources they exceed 512 KiB',
    );
  });

  it('has an unknown amount when none is given', () => {
    expect(refund({}).effect.money).toBe('unknown');
  });

  it.each([
    { amount: '-1' },
    { amount: '1.001' },
    { amount: 0.1 + 0.2 },
    { amount: ['1'] },
    { amount: null },
  ])('refuses %j by name', (args) => expect(() => refund(args)).toThrow(/^arguments\.amount/));
});

describe('a fingerprint', () => {
  it('is SHA-256 over the canonical effect, also after a trip through JSON', () => {
    const { effect, fingerprint } = refund({ amount: '1' });
    const canonical = canonicalJson(Effect.parse(JSON.parse(JSON.stringify(effect))));
    expect(fingerprint).toBe(`sha256:${createHash('sha256').update(canonical).digest('hex')}`);
  });

  it('ignores key order, the spelling of money and a default that is spelt out', () => {
    expect(refund({ currency: 'aud', amount: '05.5' }).fingerprint).toBe(
      refund({ amount: '5.50' }).fingerprint,
    );
  });

  const connector = (fields: object) => ({ bundle: { connectors: [{ ...CONNECTOR, ...fields }] } });

  it.each([
    ...['tenant', 'principal', 'actor', 'purpose'].map((field) => [
      field,
      { grants: [aGrant({ [field]: 'x' })] },
    ]),
    ['task', { grants: [aGrant({ task: uuid(2) })] }],
    ['request', { tool: { request: { method: 'PUT', path: '/orders' } } }],
    ['destination', connector({ baseUrl: 'https://shop.example/v3' })],
    ['networks', connector({ networks: ['10.0.0.0/8'] })],
    ['credential', connector({ auth: { kind: 'bearer', secret: 'key' } })],
  ])('changes with the %s', (_, world) => {
    expect(derived(undefined, world as object).fingerprint).not.toBe(derived().fingerprint);
  });

  it("does not change with the connector's timeout", () => {
    expect(derived(undefined, connector({ timeout: '3s' })).fingerprint).toBe(derived().fingerprint);
  });
});

describe('resources', () => {
  const resources = (order: unknown, tool = {}) => derived({ order }, { tool }).effect.resources;

  it.each([
    ['*', ['order:%2A']],
    ['**', ['order:%2A%2A']],
    ['a/b', ['order:a%2Fb']],
    ['a%2Fb', ['order:a%252Fb']],
    ['$&{order}', ['order:$&{order}']],
    [7, ['order:7']],
    [
      ['1', '2', '1'],
      ['order:1', 'order:2'],
    ],
    [[], ['tool:orders.call']],
  ])('of %j are %j', (order, expected) => expect(resources(order)).toEqual(expected));

  it('are the tool itself when it names none', () => {
    expect(resources('1', { resources: [] })).toEqual(['tool:orders.call']);
  });

  it('take any argument as one literal segment', () => {
    const text = fc.string({ unit: fc.constantFrom(...'a/*%2F:é'), minLength: 1 });
    fc.assert(
      fc.property(text, (order) => {
        const [resource] = resources(order);
        expect(decodeURIComponent(resource)).toBe(`order:${order}`);
        expect([matches('order:*', resource), matches(resource, 'order:other')]).toEqual([true, false]);
      }),
      { ...SEEDED, numRuns: 60 },
    );
  });

  it.each([
    ['empty', ''],
    ['a NUL', 'a\0'],
    ['null', null],
    ['an object', {}],
    ['nested', [['1']]],
    ['too long', 'x'.repeat(600)],
    ['too many', Array.from({ length: 1001 }, (_, index) => index)],
  ])('refuse an argument that is %s', (_, order) => expect(() => resources(order)).toThrow(InvalidInput));
});

describe('a request', () => {
  const tool = (method: string) => ({ request: { method, path: '/orders/{order}/notes' } });

  it.each(['GET', 'DELETE'])('puts other arguments into the query for %s', (method) => {
    expect(httpRequestOf(aTool(tool(method)), { order: '..a/?b#%', note: ['x&y=z', 2] })).toEqual({
      method,
      path: '/orders/..a%2F%3Fb%23%25/notes?note=x%26y%3Dz&note=2',
    });
  });

  it.each(['POST', 'PUT', 'PATCH'])('puts them into a JSON body for %s', (method) => {
    expect(httpRequestOf(aTool(tool(method)), { order: 1, note: { a: null } })).toEqual({
      method,
      path: '/orders/1/notes',
      body: '{"note":{"a":null}}',
    });
  });

  it.each(['.a', 'a.', '...'])('takes %s into its path', (order) => {
    expect(httpRequestOf(aTool(tool('GET')), { order }).path).toBe(`/orders/${order}/notes`);
  });

  it.each([{ order: '' }, { order: '.' }, { order: '..' }, { order: '../a' }, { order: ['1'] }, {}])(
    'is refused with %j in its path, before there is an effect',
    (args) => {
      expect(() => derived(args, { tool: { ...tool('GET'), resources: [] } })).toThrow(
        /arguments\.order.*path/,
      );
    },
  );
});
