import { readFileSync } from 'node:fs';

const rows = readFileSync('docs/explanation/baseline.md', 'utf8')
  .split('\n')
  .filter((line) => line.startsWith('| V'))
  .map((line) => [line.split('|')[1].trim(), Array.from(line.matchAll(/`([^`]+)` “([^”]+)”/g))]);

const titlesIn = (spec) =>
  Array.from(
    readFileSync(`${spec.startsWith('libs/') ? '' : 'test/'}${spec}.spec.ts`, 'utf8').matchAll(
      /(?:\b(?:test|it|describe\w*)|\))\((?:needs, )?\s*(['"])(.+?)\1,/g,
    ),
    ([, , title]) => title,
  );

test.each(rows)('the tests that are named for %s exist', (_, named) => {
  expect(named).not.toEqual([]);
  for (const [, spec, words] of named) expect(titlesIn(spec)).toContainEqual(expect.stringContaining(words));
});
