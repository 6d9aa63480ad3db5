import { readFileSync } from 'node:fs';
import { GUARDS, without } from './guards.js';

test.each(GUARDS)('the source still holds the text that removes $name', ({ edits }) => {
  for (const edit of edits) {
    const source = readFileSync(edit[0], 'utf8');
    expect(without(source, edit)).not.toBe(source);
  }
});

test.each(['', 'lock(); lock();'])('a guard that does not stand exactly once in %j is an error', (source) => {
  expect(() => without(source, ['a.ts', 'lock();', ''])).toThrow('update guards.ts');
});
