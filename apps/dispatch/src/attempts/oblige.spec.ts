import { describe, expect, it } from '@jest/globals';
import { externalIdOf } from '#contracts';
import { aTool } from '../../../../test/support/fixtures.js';
import { oblige } from './oblige.js';

const resultOf = (body) => ({ body, trust: 'untrusted', truncated: false }) as const;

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
