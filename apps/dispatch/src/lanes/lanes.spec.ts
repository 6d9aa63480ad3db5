import { expect, it } from '@jest/globals';
import { Lanes } from './lanes.js';

const claimed = (lane: string, count: number, size = 1) =>
  Array.from({ length: count }, (_, index) => ({
    row: { id: `${lane}${index}`, lane, size, fencingToken: 1 },
    dossier: `dossier of ${lane}${index}`,
  }));
const idsOf = (taken) => taken.map(({ row }) => row.id).join(' ');

it('gives a new intent a slot only if none waits for it, in memory or in the database', () => {
  const lanes = new Lanes(1);
  lanes.wait(claimed('a', 1), 'behind');
  lanes.dueAt.set('b', 5).set('c', 6);
  expect([...'abcc'].map((lane) => lanes.enter(lane, 5))).toEqual([false, false, true, false]);
});

it('bounds a batch by slots and by bytes, and then serves the other lanes first', () => {
  const lanes = new Lanes(3);
  const { memory } = lanes;
  lanes.wait([...claimed('a', 4, 600_000), ...claimed('b', 1)], 'behind');
  expect([1, 2, 3].map(() => idsOf(lanes.take()))).toEqual(['a0 a1', 'b0 a2', '']);
  expect(lanes.memory).toBe(memory - 600_000);
});

it('claims no more than it has slots for, and serves what it has claimed first', () => {
  const lanes = new Lanes(3);
  const [first, second, third] = claimed('a', 3);
  lanes.dueAt.set('a', 0).set('b', 1);
  lanes.wait([first, second], 'behind');
  lanes.wait([third], 'ahead');
  expect([...lanes.room(0)]).toEqual([['a', 2]]);
  expect(idsOf(lanes.take())).toBe('a2 a0 a1');
});

it('keeps the dossier of an intent that it claims again, unless another worker has had it since', () => {
  const lanes = new Lanes(2);
  const [first, second] = claimed('a', 2);
  lanes.wait([first, second], 'behind');
  expect(lanes.reclaim({ ...first.row, fencingToken: 2 })).toBe(first.dossier);
  expect(lanes.reclaim({ ...second.row, fencingToken: 3 })).toBeUndefined();
  expect(lanes.take()).toEqual([]);
});
