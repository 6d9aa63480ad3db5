import { posix } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { httpRequestOf } from '#connectors/checks';
import { LIMITS } from '#contracts';
import { digestBytes } from '#crypto';
import { aTool, derived, REFUND, SEEDED } from '../../../../test/support/fixtures.js';
import { refusalOf } from '../../../../test/support/refusals.js';

describe('a path argument', () => {
  const tool = {
    resources: ['file:{order}'],
    request: { method: 'GET', path: '/files/{order}' },
    normalize: { unicode: 'nfkc', paths: ['order'] },
  };
  const effectOf = (order) => derived({ order }, { tool });

  it('is checked and sent as the file that it leads to, or is refused', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('a', 'b', '.', '..', ''), { maxLength: 8 }), (segments) => {
        const target = posix.normalize(`./${segments.join('/')}`).replace(/\/$/, '');
        if (target.startsWith('.')) return expect(() => effectOf(segments.join('/'))).toThrow('is a path');
        const { effect } = effectOf(segments.join('/'));
        expect(effect.resources).toEqual([`file:${target}`]);
        expect(httpRequestOf(aTool(tool), effect.arguments).path).toBe(`/files/${target}`);
      }),
      SEEDED,
    );
  });

  it.each([
    ['/a//./b/../..c/d./', 'a/..c/d.'],
    [
      ['a/', './b'],
      ['a', 'b'],
    ],
    ['a/'.repeat(16), `${'a/'.repeat(15)}a`],
  ])('%j is spelled %j', (order, spelled) => {
    const { effect } = derived({ order }, { tool: { normalize: { paths: ['order', 'note'] } } });
    expect(effect.arguments).toEqual({ order: spelled });
  });

  it.each([
    ['a/../..', 'is a path that leads above its root'],
    ['a/..', 'is a path, so it must have 1 to 16 segments'],
    ['a/'.repeat(17), 'is a path, so it must have 1 to 16 segments'],
    [null, 'must be text, a number or a boolean, because it is a path'],
  ])('%j is refused', (order, message) =>
    expect(refusalOf(() => effectOf(order))).toBe(`arguments.order: ${message}`),
  );

  it('cannot climb by look-alikes, escapes or backslashes, nor hold a wildcard', () => {
    expect(effectOf('docs/\uFF0E\uFF0E\uFF0Fsecret').effect.resources).toEqual(['file:secret']);
    expect(() => effectOf('docs/%2e%2e/secret')).toThrow('only plainly');
    const { effect } = effectOf('docs/%2f/**');
    expect(effect.resources).toEqual(['file:docs/%252f/%2A%2A']);
    expect(httpRequestOf(aTool(tool), effect.arguments).path).toBe('/files/docs/%252f/**');
    expect(() => effectOf('docs\\..\\secret')).toThrow('backslash');
  });
});

it('two spellings of one text have one fingerprint, if the tool says so', () => {
  const fingerprints = (tool) =>
    new Set(
      ['caf\u00e9', 'cafe\u0301'].map(
        (text) => derived({ order: 'o', note: [{ text }] }, { tool }).fingerprint,
      ),
    );
  expect([fingerprints({ normalize: { unicode: 'NFC' } }).size, fingerprints({}).size]).toEqual([1, 2]);
});

describe('a resource version', () => {
  const tool = { precondition: { argument: 'note' } };
  const versionOf = (note) => derived({ order: 'o', note }, { tool }).effect.resourceVersion;

  it.each([
    [7, '"7"'],
    ['abc', '"abc"'],
    ['"abc"', '"abc"'],
    ['W/"abc"', 'W/"abc"'],
  ])('%j is sent as %s', (given, sent) => expect(versionOf(given)).toBe(sent));
  it.each(['*', '"a", "b"', '"a","b"', 'a,b', '', 'a\r\nX: y'])('%j is refused', (given) =>
    expect(() => versionOf(given)).toThrow('arguments.note'),
  );
  it("is sent as it is in a header of the tool's own", () => {
    const own = { precondition: { argument: 'note', header: 'X-Version' } };
    expect(derived({ order: 'o', note: 7 }, { tool: own }).effect.resourceVersion).toBe('7');
  });
  it('is required, and is not in the body', () => {
    expect(() => derived({ order: 'o' }, { tool })).toThrow(
      "arguments.note: is required, because it is the resource's version",
    );
    expect(httpRequestOf(aTool(tool), { order: 'o', note: '7' }).body).toBe('{"order":"o"}');
  });
});

it('attachments are bound by digest, and limited in all', () => {
  const attach = (...note) => derived({ order: 'o', note }, { tool: { attachments: ['note'] } });
  const file = (text, size = 1) => ({ digest: digestBytes(text), size, name: 'a.txt' });
  expect(attach(file('a')).fingerprint).not.toBe(attach(file('b')).fingerprint);
  expect(attach(file('a', LIMITS.attachmentBytes)).effect.attachments).toHaveLength(1);
  expect(() => attach(file('a', LIMITS.attachmentBytes), file('b'))).toThrow('25 MiB');
  expect(() => attach({ ...file('a'), name: '../a' })).toThrow('no folder');
  expect(() => attach('https://files.example/a')).toThrow('is not an attachment');
});

it('attachments are optional, get a media type, and are at most 100', () => {
  const effectOf = (args) => derived({ order: 'o', ...args }, { tool: { attachments: ['note'] } }).effect;
  const file = { digest: digestBytes('a'), size: 1, name: 'a.txt' };
  expect(effectOf({}).attachments).toEqual([]);
  expect(effectOf({ note: file }).arguments.note).toEqual({ ...file, mediaType: 'application/octet-stream' });
  expect(effectOf({ note: Array(100).fill(file) }).attachments).toHaveLength(100);
  expect(() => effectOf({ note: Array(101).fill(file) })).toThrow('at most 100 attachments');
});

it('a form of Unicode changes only texts, at any depth', () => {
  const { effect } = derived(
    { order: 1, note: [null, { a: 'e\u0301' }] },
    { tool: { normalize: { unicode: 'NFC' } } },
  );
  expect(effect.arguments).toEqual({ order: 1, note: [null, { a: '\u00e9' }] });
});

describe('money', () => {
  const refund = (args) => derived({ order: 'o', ...args }, { tool: REFUND }).effect;

  it('that was sent as a number stays one', () => {
    expect(refund({ amount: 5, currency: 'usd' })).toMatchObject({
      arguments: { amount: 5, currency: 'USD' },
      money: { amount: '5.00', currency: 'USD' },
    });
  });

  it.each([
    [{ amount: '1', currency: 'ABC' }, 'arguments.currency: must be an ISO 4217 code like AUD'],
    [
      { amount: '1', currency: null },
      "arguments.currency: must be text, a number or a boolean, because it is the amount's currency",
    ],
    [{ amount: null }, 'arguments.amount: must be text, a number or a boolean, because it is an amount'],
  ])('like %j is refused', (args, message) => expect(refusalOf(() => refund(args))).toBe(message));
});
