import { describe, expect, it } from '@jest/globals';
import { InvalidInput, type JsonObject } from '#contracts';
import { refusalOf } from '../../../../../test/support/refusals.js';
import { checkSchema, compileArguments } from './argument-schema.js';

const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';
const DRAFT_2020 = 'https://json-schema.org/draft/2020-12/schema';

function compiled(schema: object) {
  checkSchema(schema as JsonObject);
  return compileArguments(schema as JsonObject);
}

describe.each([
  ['draft-07', { $schema: DRAFT_07 }, 'definitions', 'items'],
  ['2020-12', { $schema: DRAFT_2020 }, '$defs', 'prefixItems'],
  ['no named dialect', {}, '$defs', 'prefixItems'],
])('a schema in %s', (_, dialect, defs, tuple) => {
  it('checks a tuple', () => {
    const check = compiled({ ...dialect, properties: { pair: { [tuple]: [{ type: 'string' }] } } });
    expect(check({ pair: ['a'] })).toEqual({ pair: ['a'] });
    expect(() => check({ pair: [1] })).toThrow('arguments.pair.0: must be string');
  });

  it('follows $ref, at the root and recursively, and fills the defaults there', () => {
    const $ref = `#/${defs}/node`;
    const node = { type: 'object', properties: { size: { type: 'integer', default: 1 }, next: { $ref } } };
    const check = compiled({ ...dialect, $ref, [defs]: { node } });
    expect(check({ next: {} })).toEqual({ size: 1, next: { size: 1 } });
    expect(() => check({ next: { next: { size: '1' } } })).toThrow('arguments.next.next.size');
    expect(() => check({ extra: 1 })).toThrow('arguments.extra');
  });

  it('refuses an argument that it does not name, unless it allows them', () => {
    const schema = { ...dialect, allOf: [{ properties: { a: {} } }] };
    expect(compiled(schema)({ a: 1 })).toEqual({ a: 1 });
    expect(() => compiled(schema)({ a: 1, b: 2 })).toThrow('arguments.b');
    expect(compiled({ ...schema, additionalProperties: true })({ b: 2 })).toEqual({ b: 2 });
  });

  it("explains a pattern by the value's description, or else its list's", () => {
    const digits = { pattern: '^[0-9]+$' };
    const properties = {
      id: { ...digits, description: 'Digits' },
      ids: { items: digits, description: 'Orders' },
      text: { not: { pattern: '<' }, description: 'No markup' },
      page: { properties: { size: digits }, description: 'Not about its size' },
    };
    const check = compiled({ ...dialect, properties });
    expect(() => check({ id: 'x' })).toThrow('arguments.id: must match pattern "^[0-9]+$" (Digits)');
    expect(() => check({ ids: ['x'] })).toThrow(/ \(Orders\)$/);
    expect(() => check({ text: '<' })).toThrow(/ \(No markup\)$/);
    expect(() => check({ page: { size: 'x' } })).toThrow(/"$/);
  });

  it('checks formats and patterns, and quotes no value', () => {
    const check = compiled({
      ...dialect,
      properties: { to: { format: 'email' }, id: { pattern: '^(a+)+$' } },
    });
    expect(() => check({ to: 'private' })).toThrow(/^arguments\.to: must match format "email"$/);
    expect(() => check({ id: `${'a'.repeat(100)}!` })).toThrow('arguments.id');
  });
});

describe('a schema', () => {
  it.each(['http://json-schema.org/draft-04/schema#', 'https://json-schema.org/draft/2019-09/schema'])(
    'in %s is refused by name',
    ($schema) => expect(() => compiled({ $schema })).toThrow($schema),
  );

  it.each([
    { type: 'text' },
    { requierd: ['a'] },
    { $async: true },
    { $ref: '#' },
    { $ref: '#/$defs/absent' },
    { $ref: 'other.json' },
    { properties: { a: { format: 'unheard-of' } } },
  ])('like %j is refused', (schema) => expect(() => compiled(schema)).toThrow(InvalidInput));

  it.each([
    [{ $schema: 7 }, 'the dialect 7 is not supported; use 2020-12 or draft-07'],
    [{ $async: true }, '$async is not supported'],
    [{ $ref: '#' }, 'it refers to itself without end'],
    [{ minLength: -1 }, 'schema/minLength must be >= 0'],
    [{ $schema: DRAFT_07, type: 'text' }, 'schema/type must be equal to one of the allowed values'],
  ])('like %j is told why it is refused', (schema, message) =>
    expect(refusalOf(() => checkSchema(schema))).toBe(message),
  );

  it('may require arguments, and name one that a pattern matches too', () => {
    const check = compiled({
      required: ['ab'],
      properties: { ab: { pattern: 'b' }, c: { pattern: '^c' } },
      patternProperties: { '^a': {} },
    });
    expect(check({ ab: 'abc', c: 'c' })).toEqual({ ab: 'abc', c: 'c' });
  });

  it.each([
    [{ enum: ['x', 'y'] }, 'z', 'arguments.a: must be equal to one of the allowed values ["x","y"]'],
    [{ additionalProperties: false }, { b: 1 }, "arguments.a.b: is not in the tool's schema"],
    [{ items: { type: 'string' } }, [...Array(10).fill(''), 1], 'arguments.a.10: must be string'],
    ...['private', '1234', 'x1', '1x'].map((key) => [
      { additionalProperties: { type: 'string' } },
      { [key]: 1 },
      'arguments.a.*: must be string',
    ]),
    [
      { anyOf: ['null', 'array', 'string', 'object'].map((type) => ({ type })) },
      1,
      'arguments.a: must be string; arguments.a: must be object; arguments.a: must match a schema in anyOf',
    ],
  ])("says where an argument fails %j, without the caller's keys (%#)", (a, value, message) => {
    expect(refusalOf(() => compileArguments({ properties: { a } })({ a: value }))).toBe(message);
  });

  it('shares no $id with another', () => {
    const [text, number] = ['string', 'number'].map((type) =>
      compiled({ $id: 'urn:a:b', properties: { a: { type } } }),
    );
    expect([text({ a: '1' }), number({ a: 1 })]).toEqual([{ a: '1' }, { a: 1 }]);
  });

  it('takes no inherited property for an argument', () => {
    expect(() => compiled({ required: ['constructor'] })({})).toThrow('constructor');
  });
});

describe('the budget of steps', () => {
  const count = (length: number) => Array.from({ length }, (_, index) => index);
  const check = (schema: object, value, $defs = {}) =>
    compiled({ $defs, properties: { value: schema } })({ value });
  const doubling = Object.fromEntries(
    count(40).map((n) => [`d${n}`, { anyOf: count(2).map(() => ({ $ref: `#/$defs/d${n + 1}` })) }]),
  );

  it('has room for large arguments, and finds equal objects in one pass', () => {
    const objects = count(5000).map((id) => ({ id, a: 1 }));
    expect(() => check({ uniqueItems: true }, objects)).not.toThrow();
    expect(() => check({ uniqueItems: true }, [...objects, { a: 1, id: 7 }])).toThrow('duplicate items');
    expect(() => check({ uniqueItems: true }, [1, '1', [1], '[1]'])).not.toThrow();
    expect(() => check({ items: { type: 'integer', minimum: 0 } }, count(40_000))).not.toThrow();
    expect(() => check({ pattern: '^[a-z]*$', maxLength: 250_000 }, 'a'.repeat(200_000))).not.toThrow();
    expect(() => check({ format: 'url' }, `https://example.com/?token=${'a'.repeat(8000)}`)).not.toThrow();
  });

  it.each([
    ['references that double', { $ref: '#/$defs/d0' }, 1, { ...doubling, d40: { type: 'string' } }],
    [
      'a pattern',
      { pattern: '1[01]{200}2' },
      count(5000)
        .map((n) => (n * 2654435761).toString(2))
        .join(''),
      {},
    ],
    ['a URL that can be read in many ways', { format: 'url' }, `http://${':@a.bc/'.repeat(280)} `, {}],
    ['many branches', { items: { anyOf: count(100).map((n) => ({ const: n })) } }, Array(5000).fill(99), {}],
    ['defaults', { items: { properties: { a: { default: count(2000) } } } }, count(2000).map(() => ({})), {}],
  ])('stops %s', (_, schema, value, $defs) => {
    expect(() => check(schema, value, $defs)).toThrow('more than 2,000,000 steps');
  });

  it('still compiles a stored schema whose pattern is too long to price', () => {
    const a = { pattern: `[${'a'.repeat(100_000)}]`, format: 'hostname' };
    expect(compileArguments({ properties: { a } })({ a: 'a' })).toEqual({ a: 'a' });
  });

  it('refuses a new schema that is too large to compile', () => {
    const schema = { properties: { a: { pattern: 'a{1000}'.repeat(260) } } };
    expect(() => checkSchema(schema)).toThrow('compiling it takes more than 100,000,000 steps');
  });
});
