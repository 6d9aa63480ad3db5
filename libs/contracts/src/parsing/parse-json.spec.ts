import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { decodeText, InvalidInput, orInvalid, parseJson } from '#contracts';
import { SEEDED } from '../../../../test/support/fixtures.js';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);

describe('parseJson', () => {
  it.each([
    '9007199254740991',
    '[0.1, 1.50, 1e3, 100e-2, 0.0, 5e-324]',
    '"\\ud83d\\ude00 \\u0000"',
    '{"a": {"a": 1}, "b": {"a": 2}, "constructor": 3}',
    '{\r\n\t"a": 1\r\n}\r\n',
    nested(64),
  ])('reads %j as any parser does', (text) => expect(parseJson(text)).toEqual(JSON.parse(text)));

  it.each([
    ['{"a": {"b": 1, "b": 1}}', 'a.b: duplicate key'],
    ['{"a": [{}], "\\u0061": 2}', 'a: duplicate key'],
    ['{"n": 9007199254740993}', 'n: this number'],
    ['[-9007199254740993]', '[0]: this number'],
    ['0.10000000000000000001', 'exactly'],
    ['1e400', 'exactly'],
    ['1e-400', 'exactly'],
    ['{"a": "\\ud83d"}', 'a: holds half a character'],
    ['{"\\ude00": 1}', 'half a character'],
    ['{"__proto__": {}}', '__proto__'],
    [nested(65), 'nested more than 64'],
    ...['', '{"a": 1,}', '1 // one', '{} {}', "{'a': 1}", '01', 'NaN', '"\n"'].map((text) => [
      text,
      'not JSON',
    ]),
  ])('refuses %j: %s', (text, cause) => {
    expect(() => parseJson(text)).toThrow(InvalidInput);
    expect(() => parseJson(text)).toThrow(cause);
  });

  it('refuses nesting that would overflow the stack', () => {
    expect(() => parseJson(nested(100_000))).toThrow(InvalidInput);
  });

  it('skips a byte order mark, which decodeText keeps for the signature', () => {
    const bytes = Buffer.from('\uFEFF{"a": 1}');
    expect(Buffer.from(decodeText(bytes))).toEqual(bytes);
    expect(parseJson(decodeText(bytes))).toEqual({ a: 1 });
    expect(() => decodeText(Buffer.from([0x22, 0xff, 0x22]))).toThrow('not UTF-8');
  });

  it('either refuses a decimal or keeps every digit of it', () => {
    const digits = fc.stringMatching(/^(0|[1-9]\d{0,17})\.[1-9]\d{0,16}[1-9]$/, { size: 'max' });
    const seen = new Set();
    fc.assert(
      fc.property(digits, (text) => {
        const isRefused = orInvalid(() => parseJson(text)) instanceof InvalidInput;
        expect(isRefused).toBe(String(Number(text)) !== text);
        seen.add(isRefused);
      }),
      SEEDED,
    );
    expect(seen.size).toBe(2);
  });
});
