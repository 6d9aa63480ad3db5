import { expect, it } from '@jest/globals';
import { Lookout } from './lookout.js';

it('is quiet only while nothing falls due, and not at a look that expected work may have missed', async () => {
  let look, rows;
  const lookout = new Lookout({ query: async () => rows }, { every: (_, step) => (look = step) }, '');
  const isQuietWith = async (due) => {
    rows = due;
    await look();
    return lookout.isQuiet;
  };
  expect([await isQuietWith([{}]), await isQuietWith([])]).toEqual([false, true]);
  lookout.expect();
  expect([lookout.isQuiet, await isQuietWith([]), await isQuietWith([])]).toEqual([false, false, true]);
});
