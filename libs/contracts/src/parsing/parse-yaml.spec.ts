import { describe, expect, it } from '@jest/globals';
import { InvalidInput, parseYaml } from '#contracts';

describe('parseYaml', () => {
  it.each([
    ['\uFEFFa: 1\r\nb: |\r\n  x\r\n  y\r\n', { a: 1, b: 'x\ny\n' }],
    ['{"a": [1.50, null]}', { a: [1.5, null] }],
    ['[no, on, 2030-01-31, "9007199254740993"]', ['no', 'on', '2030-01-31', '9007199254740993']],
    ['a: &base {x: 1, y: 1}\nb: {<<: *base, y: 2}', { a: { x: 1, y: 1 }, b: { x: 1, y: 2 } }],
    ['{1.10: a, null: b, 007: c}', { '1.10': 'a', null: 'b', '007': 'c' }],
  ])('reads %j', (text, value) => expect(parseYaml(text)).toEqual(value));

  const aliases = Array.from({ length: 8 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);

  it.each([
    ['a duplicate key', 'a: 1\na: 2'],
    ['keys that are duplicates in JSON', '1: a\n"1": b'],
    ['a key that is not text', '[a, b]: c'],
    ['a big number', 'a: 9007199254740993'],
    ['infinity', 'a: .inf'],
    ['not a number', 'a: .nan'],
    ['half a character', 'a: "\\ud83d"'],
    ['__proto__', '__proto__: {a: 1}'],
    ['a second document', 'a: 1\n---\na: 2'],
    ['an unknown tag', 'a: !env HOME'],
    ['a set, which JSON would empty', 'a: !!set {x, y}'],
    ['an ordered map, which JSON would empty', 'a: !!omap [x: 1]'],
    ['a set in YAML 1.1', '%YAML 1.1\n---\na: !!set {x, y}'],
    ['binary', 'a: !!binary aGk='],
    ['a cycle', 'a: &a [*a]'],
    ['aliases that multiply', ['a0: &a0 x', ...aliases].join('\n')],
    ['deep nesting', '['.repeat(65) + ']'.repeat(65)],
    ['nesting that would overflow the stack', '['.repeat(20_000) + ']'.repeat(20_000)],
    ['block nesting that would overflow the stack', `${'- '.repeat(20_000)}a\nb`],
  ])('refuses %s', (_, text) => expect(() => parseYaml(text)).toThrow(InvalidInput));

  const chain = Array.from({ length: 100 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`);

  it.each([
    ['flow', '['.repeat(100_000), 'nested more than 64 levels'],
    ['blocks', `${'- '.repeat(20_000)}a\nb`, 'nested more than 64 levels'],
    ['keys', `${'? '.repeat(20_000)}a`, 'nested more than 64 levels'],
    ['aliases', ['a0: &a0 x', ...chain].join('\n'), 'nested more than 64 levels'],
    ['a cycle', 'a: &a [*a]', 'nested more than 64 levels'],
    ['aliases that multiply', ['a0: &a0 x', ...aliases].join('\n'), 'more than 400000 values'],
    [
      'a long text',
      `a: &a ${'x'.repeat(100_000)}\nb: [${'*a, '.repeat(70)}]`,
      'more than 6291456 characters',
    ],
  ])('names the limit that stops %s', (_, text, words) => expect(() => parseYaml(text)).toThrow(words));

  it('reads all that the limits allow', () => {
    for (const text of [`${'['.repeat(64)}a${']'.repeat(64)}`, `${'- '.repeat(64)}a`])
      expect(JSON.stringify(parseYaml(text))).toBe(`${'['.repeat(64)}"a"${']'.repeat(64)}`);
    expect(parseYaml(`[&a {x: 1}, ${'*a, '.repeat(1215)}]`)).toHaveLength(1216);
  });

  it('names the line of a fault', () => {
    expect(() => parseYaml('a: 1\r\nb: 2\r\na: 3\r\n')).toThrow(/^line 3: /);
  });
});
