import { expect, it } from '@jest/globals';
import { leavesIn, runsOf } from './runs.js';

const entry = (index, bytes = 0) => ({ id: 'id', payload: String(index), signature: 's'.repeat(bytes) });

it('bounds a run by leaves and by bytes, and finds each leaf at its index', async () => {
  const entries = Array.from({ length: 40 }, (_, at) => entry(5 + at, at === 35 ? 300_000 : 0));
  const runs = runsOf('log', 5, entries);
  expect(runs.map(({ first, size }) => [first, size])).toEqual([
    [5, 32],
    [37, 3],
    [40, 1],
    [41, 4],
  ]);

  const query = async (sql) =>
    sql.includes('ledger.runs') ? [...runs, { first: 38, entries: 'damaged' }] : [];
  const leaves = await leavesIn({ query }, 'log', [36, 42]);
  expect(leaves.map(({ index, payload }) => [index, Number(payload)])).toEqual(
    [36, 37, 38, 39, 40, 41].map((index) => [index, index]),
  );
});
