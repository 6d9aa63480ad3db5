import fc from 'fast-check';
import { parseCall, parseRelayedCall, parseResult, parseYaml, stringifyExactly } from '#contracts';
import { SEEDED } from '../../../../../test/support/fixtures.js';
import { compileArguments } from './argument-schema.js';
import { exactArguments, storedArguments } from './large-integers.js';

const ID = '1790000000000000123';
const integers = fc.bigInt({ min: -(2n ** 127n), max: 2n ** 127n });
const keys = fc.string().filter((key) => key !== '__proto__');

test('an integer stays a number and its digits stay text, through the schema and a stored effect', () => {
  const check = compileArguments({ additionalProperties: true });
  fc.assert(
    fc.property(keys, fc.array(integers), (key, values) => {
      const text = `{${JSON.stringify(key)}:[${values.flatMap((value) => [`${value}`, `"${value}"`])}]}`;
      const stored = JSON.parse(JSON.stringify(storedArguments(check(parseCall(text)))));
      expect(stringifyExactly(exactArguments(stored))).toBe(text);
    }),
    SEEDED,
  );
});

test('a result keeps every digit, and its text is left alone', () => {
  fc.assert(
    fc.property(integers, fc.string(), (value, words) => {
      const text = `${words}"${value}`;
      const [number, kept] = parseResult(`[${value}, ${JSON.stringify(text)}]`);
      expect([String(number), kept]).toEqual([String(value), text]);
    }),
    SEEDED,
  );
  expect(parseResult('[1.000000000000000001, 1.50, 12]')).toEqual(['1.000000000000000001', 1.5, 12]);
});

test.each([
  [{ type: 'integer' }, `"${ID}"`, ID],
  [{ type: ['integer', 'null'] }, `"-${ID}"`, `-${ID}`],
  [{ anyOf: [{ type: 'null' }, { type: 'integer' }] }, `"${ID}"`, ID],
  [{ type: ['integer', 'string'] }, `"${ID}"`, `"${ID}"`],
  [{ type: ['integer', 'string'] }, ID, ID],
  [{ type: 'integer', format: 'int64' }, `"${2n ** 63n - 1n}"`, `${2n ** 63n - 1n}`],
  [{ type: 'integer', format: 'int64' }, `${-(2n ** 63n)}`, `${-(2n ** 63n)}`],
  [{ type: 'number', multipleOf: 0.01 }, '19.99', '19.99'],
  [{ type: 'number', multipleOf: 1e-8 }, ID, ID],
])('under %j, %s is sent as %s', (id, given, sent) => {
  const check = compileArguments({ properties: { id } });
  expect(stringifyExactly(check(parseCall(`{"id":${given}}`)))).toBe(`{"id":${sent}}`);
});

test.each([
  [{ type: 'integer', maximum: Number.MAX_SAFE_INTEGER }, '9007199254740992', 'must be <='],
  [{ type: 'integer', minimum: 0 }, `"-${ID}"`, 'must be >='],
  [{ type: 'integer', format: 'int32' }, ID, 'int32'],
  [{ type: 'integer', format: 'int64' }, `${2n ** 63n}`, 'int64'],
  [{ type: 'integer', format: 'int64' }, `"${-(2n ** 63n) - 1n}"`, 'int64'],
  [{ type: 'number', format: 'int64' }, '1.5', 'int64'],
  [{ type: 'integer', multipleOf: 2 }, ID, 'must be multiple of 2'],
  [{ type: 'number', multipleOf: 0.01 }, '19.999', 'must be multiple of 0.01'],
  [{ type: 'number', multipleOf: 0.01 }, '1e-7', 'must be multiple of 0.01'],
  [{ type: 'integer' }, '"42"', 'must be integer'],
  [{ type: 'string' }, ID, 'must be string'],
  [{ type: 'array', uniqueItems: true }, `[${ID},${ID}]`, 'duplicate'],
  [{}, '1'.repeat(41), 'cannot be kept exactly'],
])('under %j, %s is refused', (id, given, why) => {
  expect(() => compileArguments({ properties: { id } })(parseCall(`{"id":${given}}`))).toThrow(why);
});

test('a double that has lost digits is not passed off as an exact integer', () => {
  expect(() => stringifyExactly({ id: 2 ** 60 })).toThrow('id: this number cannot be kept exactly');
});

test('multipleOf is exact at any size', () => {
  const check = compileArguments({ properties: { ids: { items: { type: 'integer', multipleOf: 1000 } } } });
  fc.assert(
    fc.property(integers, (value) => {
      const round = value - (value % 1000n);
      const text = `{"ids":[${round},${round + 1000n}]}`;
      expect(stringifyExactly(check(parseCall(text)))).toBe(text);
      expect(() => check(parseCall(`{"ids":[${round},${round + 1n}]}`))).toThrow('ids.1: must be multiple');
    }),
    SEEDED,
  );
});

test('an integer that a client has rounded on the way is refused', () => {
  fc.assert(
    fc.property(fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n }), (value) => {
      const relayed = JSON.stringify(JSON.parse(`{"id":${value}}`));
      expect(() => parseRelayedCall(relayed)).toThrow('id: your client may have rounded');
    }),
    SEEDED,
  );
  expect(stringifyExactly(parseRelayedCall(`[${ID}]`))).toBe(`[${ID}]`);
});

test('YAML keeps a large integer only where it holds calls', () => {
  const text = `{a: &id ${ID}, b: [*id, '${ID}']}`;
  expect(stringifyExactly(parseYaml(text, true))).toBe(`{"a":${ID},"b":[${ID},"${ID}"]}`);
  expect(() => parseYaml(text)).toThrow('cannot be kept exactly');
});
