import { expect, it } from '@jest/globals';
import { argumentsOfQuestion } from '#domain';
import { aTool } from '../../../../test/support/fixtures.js';
import { refusalOf } from '../../../../test/support/refusals.js';

const argumentsOf = (tool, resource = {}) =>
  argumentsOfQuestion(aTool(tool), {
    action: { name: 'orders.call' },
    resource: { type: 'order', id: '7', ...resource },
  });

it.each([
  ['array', '7', ['7']],
  ['number', '7', 7],
  ['string', '7', '7'],
  ['integer', '07', '07'],
  ['number', '1.5', '1.5'],
])('an argument of the type %s takes the id %j as %j', (type, id, order) => {
  expect(argumentsOf({ arguments: { properties: { order: { type } } } }, { id })).toEqual({ order });
});

it("the id fills the last argument of the resource's type, and an open schema takes every property", () => {
  const tool = {
    resources: ['orders:{x}', 'order:all', 'order:{shop}/{year}/{number}'],
    arguments: { additionalProperties: true },
  };
  expect(argumentsOf(tool, { properties: { shop: 'a', number: '7' } })).toEqual({ number: '7', shop: 'a' });
});

it('a refusal names the types that the tool acts on, or the argument that is given twice', () => {
  const resources = ['user:{order}', 'file:{order}', 'user:{note}'];
  expect(refusalOf(() => argumentsOf({ resources }))).toBe(
    'resource.type: orders.call acts on user and file',
  );
  expect(refusalOf(() => argumentsOf({}, { properties: { order: 7 } }))).toBe(
    'arguments.order: is given twice, with different values',
  );
});

/** Which of `a` and `b` a tool with this schema takes. */
function taken(schema) {
  const question = {
    action: { name: 'orders.call', properties: { a: 1, b: 2 } },
    resource: { type: 'order', id: '7' },
  };
  return Object.keys(argumentsOfQuestion(aTool({ arguments: schema }), question)).filter(
    (name) => name !== 'order',
  );
}
const A = { properties: { a: {} } };

it.each([
  ...['allOf', 'anyOf', 'oneOf'].map((keyword) => ({ [keyword]: [A] })),
  ...['if', 'then', 'else'].map((keyword) => ({ [keyword]: A })),
  ...['dependentSchemas', 'dependencies'].map((keyword) => ({ [keyword]: { x: A } })),
  { $ref: '#/$defs/x~1y~0', $defs: { 'x/y~': A } },
  { ...A, $ref: '#' },
  { ...A, additionalProperties: false },
])('%j declares its argument and no other', (schema) => expect(taken(schema)).toEqual(['a']));

it.each([
  { additionalProperties: {} },
  { patternProperties: { '^x': {} } },
  { allOf: [{ unevaluatedProperties: true }] },
  { $dynamicRef: '#node' },
  { $recursiveRef: '#' },
  { $ref: '#anchor' },
  { $ref: 'other.json#/$defs/x', $defs: { x: A } },
  { $ref: '#/$defs/absent' },
])('%j may take any argument', (schema) => expect(taken(schema)).toEqual(['a', 'b']));
