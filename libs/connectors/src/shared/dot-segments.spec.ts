import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { derived, SEEDED } from '../../../../test/support/fixtures.js';
import { refusalOf } from '../../../../test/support/refusals.js';
import { hasDotSegment } from './dot-segments.js';

const SPELLINGS = [
  ...[
    '.',
    '..',
    '../a',
    'a/..',
    'a/./b',
    '..\\a',
    'a\\..\\b',
    ' ..',
    '.. /a',
    '.. ./a',
    '..+/a',
    '..\u00a0/a',
  ],
  ...[
    '%2e%2E/a',
    '.%2e%2fa',
    '..%5ca',
    '%252e%252e%252fa',
    '%25%32%65/a',
    '..%20/a',
    '%zz/%2e%2e',
    '.%09./a',
  ],
  ...[
    '..;/a',
    '..;x=1/a',
    '.;/a',
    '..%3b/a',
    '..%00.txt',
    '..?a',
    '..#a',
    '%u002e%u002e/a',
    '%c0%ae%e0%80%ae%c0%afa',
  ],
  ...[
    '\uff0e\uff0e\uff0fa',
    '\u2025/a',
    '\u2024\u2024\uff3ca',
    '..\u2215a',
    '.\u200b./a',
    '\uff052e',
    '%ef%bc%8e',
  ],
];
const NAMES = [
  'a..b',
  'v1.2',
  '...',
  '.env',
  '..a',
  'a..',
  'a/b',
  'a;..',
  '100%',
  '%2ea',
  '.#lock',
  'a .. b',
];

describe('a dot segment', () => {
  it.each(SPELLINGS)('is in %j', (text) => expect(hasDotSegment(text)).toBe(true));
  it.each(NAMES)('is not in %j', (text) => expect(hasDotSegment(text)).toBe(false));

  it('is found however often it is percent-encoded', () => {
    const encode = (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
    fc.assert(
      fc.property(fc.constantFrom(...SPELLINGS), fc.nat(12), (text, times) => {
        const encoded = encode(text).replaceAll('%', `%${'25'.repeat(times)}`);
        expect(hasDotSegment(encoded)).toBe(true);
      }),
      SEEDED,
    );
  });

  it('is refused in any item that fills a resource, and is left alone elsewhere', () => {
    expect(refusalOf(() => derived({ order: ['a', '../b'] }))).toMatch(
      /^arguments\.order: .*normalize\.paths/,
    );
    expect(derived({ order: 'a', note: '../b' }).effect.arguments.note).toBe('../b');
  });
});
