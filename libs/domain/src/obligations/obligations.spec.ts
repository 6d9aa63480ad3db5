import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { SEEDED } from '../../../../test/support/fixtures.js';
import { auditTagsOf, obligationsInForce } from './obligations.js';
import { redact } from './redact.js';
import { keepRows } from './rows.js';

const X = '[redacted]';
const resultOf = (body) => ({ body, trust: 'untrusted', truncated: false }) as const;

it('an obligation of an earlier revalidation stays in force after its rule has gone', () => {
  const earlier = [{ obligations: { maxRows: 9 } }, { obligations: { maxRows: 9, redact: ['a'] } }];
  expect(obligationsInForce(earlier, { maxRows: 2 })).toStrictEqual({ maxRows: 2, redact: ['a'] });
});

it('audit tags are read beside obligations that this release cannot read', () => {
  expect(auditTagsOf({ auditTag: 'a,b', watermark: true, maxRows: 'few' })).toEqual(['a', 'b']);
});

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
