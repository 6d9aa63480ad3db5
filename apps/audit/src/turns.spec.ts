import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { Turns } from './turns.js';

it("one tenant's many exports have one step under way, and another's goes past them", async () => {
  const [turns, begun] = [new Turns(), []];
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  async function* slow(name) {
    begun.push(name);
    yield await gate;
  }
  const exports = [...'abcdefgh'].map((name) => Readable.from(turns.each('busy', slow(name))).toArray());

  expect(await turns.take('quiet', () => turns.take('other', async () => 'done'))).toBe('done');
  expect(begun).toEqual(['a']);
  release('line');
  expect((await Promise.all(exports)).flat()).toHaveLength(8);
});
