import { expect, it } from '@jest/globals';
import { inTurns } from './in-turns.js';

const calls = (tenant: string, count: number, cost: number) => Array(count).fill({ row: { tenant }, cost });

async function play(items) {
  let now = 0;
  const work = ({ row, cost }) => ((now += cost), Promise.resolve(row.tenant));
  const { done, left } = await inTurns(items, work, () => now);
  return { done: done.join(''), left: left.map(({ row }) => row.tenant).join('') };
}

it("checks another tenant's calls before a slow tenant's second, and leaves what the slice has no time for", async () => {
  expect(await play([...calls('a', 5, 60), ...calls('b', 4, 1)])).toEqual({ done: 'abbbba', left: 'aaa' });
});

it('puts first, of what is left, the tenant that got no turn', async () => {
  expect(await play([...calls('a', 2, 500), ...calls('b', 1, 1)])).toEqual({ done: 'a', left: 'ba' });
});

it('goes on past a call whose check fails', async () => {
  const error = new TypeError('unreadable');
  const work = ({ row }) => (row.tenant === 'a' ? Promise.reject(error) : Promise.resolve(row.tenant));
  expect(await inTurns([...calls('a', 1, 0), ...calls('b', 2, 0)], work, () => 0)).toEqual({
    done: ['b', 'b'],
    left: [],
    errors: [error],
  });
});
