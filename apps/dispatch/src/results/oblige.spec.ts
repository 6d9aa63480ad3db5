import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { externalIdOf } from '#contracts';
import { SCRUBBED as X } from '#egress';
import { aTool, SEEDED } from '../../../../test/support/fixtures.js';
import { oblige } from './oblige.js';
import { redact } from './redact.js';
import { keepRows } from './rows.js';

const resultOf = (body) => ({ body, trust: 'untrusted', truncated: false }) as const;

describe('redacting', () => {
  it.each([
    [['a'], { a: { b: 1 }, c: [[{ a: null, ab: 2 }]] }, { a: X, c: [[{ a: X, ab: 2 }]] }],
    [['/a'], { a: 1, c: { a: 2 } }, { a: X, c: { a: 2 } }],
    [
      ['/*/a', '/1'],
      [{ a: 1, b: 2 }, 3, {}],
      [{ a: X, b: 2 }, X, {}],
    ],
    [['/a~1b/*'], { 'a/b': { c: 1, d: 2 } }, { 'a/b': { c: X, d: X } }],
    [
      ['a'],
      { b: '{"a": 1}', c: '{"d": 1}', e: '{"a": 1', f: '[a]' },
      { b: `{"a":"${X}"}`, c: '{"d": 1}', e: X, f: '[a]' },
    ],
    [['/a'], { b: '{"a": 1}' }, { b: `{"a":"${X}"}` }],
    [['a'], { b: 'Found:\n```json\n{"a": 1}\n```', c: 'Say "a"' }, { b: X, c: 'Say "a"' }],
    [
      ['/items/*/a'],
      { b: 'No: {"items":[{"a":1}]}', c: 'No: {"items":[]}' },
      { b: X, c: 'No: {"items":[]}' },
    ],
    [['0', 'constructor', '/a/b'], { a: [1] }, { a: [1] }],
  ])('%j', (fields, body, expected) => expect(redact(body, fields)).toEqual(expected));

  it('finds a name wherever it is, and changes nothing else', () => {
    const steps = fc.array(fc.constantFrom('a', '__proto__', '', undefined), { maxLength: 20 });
    fc.assert(
      fc.property(steps, (path) => {
        const bury = (value) =>
          path.reduce((inner, key) => (key === undefined ? [1, inner] : { [key]: inner }), value);
        expect(JSON.stringify(redact(bury({ tax: 7 }), ['tax']))).toBe(JSON.stringify(bury({ tax: X })));
      }),
      SEEDED,
    );
  });
});

describe('rows', () => {
  const body = { tags: [1, 2], page: { items: [[3, 4], [5]] } };

  it.each([
    [undefined, 3, { tags: [1, 2], page: { items: [[3, 4]] } }],
    [undefined, 0, { tags: [], page: { items: [] } }],
    ['/page/items', 1, { tags: [1, 2], page: { items: [[3, 4]] } }],
    ['/page/items/0', 1, { tags: [1, 2], page: { items: [[3], [5]] } }],
    ['/moved', 1, { tags: [1], page: { items: [] } }],
  ])('at %s are cut to %d', (pointer, most, expected) => {
    expect(keepRows(resultOf(body), pointer, most)).toMatchObject({
      result: { body: expected, truncated: true },
      rows: most,
    });
  });

  it('that fit are left alone', () => {
    expect(keepRows(resultOf(body), undefined, 4)).toEqual({ result: resultOf(body), rows: 4 });
  });

  it('that are kept are exactly the rows that are counted', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.nat(5), (value, most) => {
        const { result, rows } = keepRows(resultOf(value), undefined, most);
        expect(rows).toBeLessThanOrEqual(most);
        expect(keepRows(result, undefined, Infinity).rows).toBe(rows);
      }),
      SEEDED,
    );
  });
});

describe('obligations', () => {
  const tool = aTool({ result: { externalId: '/person/tax' } });
  const found = (body) => ({ kind: 'succeeded', result: resultOf(body), externalId: 't-1' }) as const;

  it.each([
    [['tax'], undefined],
    [['person'], undefined],
    [['/*/tax'], undefined],
    [['name'], 't-1'],
  ])('that redact %j leave the external id %s', (fields, externalId) => {
    expect(oblige(found({ person: { tax: 't-1' } }), { redact: fields }, tool)).toMatchObject({ externalId });
  });

  it.each([{ redact: ['tax'] }, { maxRows: 9 }])('%j withhold what cannot be parsed', (obligations) => {
    expect(oblige(found('{"tax": "t-'), obligations, tool)).toMatchObject({
      result: { body: null, truncated: true },
    });
  });

  it('that do not concern the result leave it alone', () => {
    expect(oblige(found('text'), { deadline: '1m' }, tool)).toEqual(found('text'));
  });
});

it.each([
  ['/id', '7'],
  ['/a~1b/0/~0', 'r-1'],
  ['/a~1b', undefined],
  ['/absent/id', undefined],
  ['/constructor/name', undefined],
  ['/nul', undefined],
  [undefined, undefined],
])('the external id at %s is %s', (pointer, expected) => {
  expect(externalIdOf({ id: 7, 'a/b': [{ '~': 'r-1' }], nul: 'a\0' }, pointer)).toBe(expected);
});
