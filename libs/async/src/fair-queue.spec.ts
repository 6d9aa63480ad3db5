import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { FairBatcher, FairQueue } from '#async';

const BOUNDS = { items: 3, bytes: 100 };

function queueOf(...items) {
  const queue = new FairQueue(BOUNDS);
  for (const item of items) queue.push(item[0], item, Number(item.split(' ')[1] ?? 1));
  return queue;
}

function drain(queue) {
  const turns = [];
  for (let turn; (turn = queue.take()); queue.finish(turn)) turns.push(turn.items.join());
  return turns;
}

it('lets a party that comes behind a backlog go after one batch of it', () => {
  expect(drain(queueOf('a1', 'a2', 'a3', 'a4', 'a5', 'a6', 'a7', 'b1'))).toEqual([
    'a1,a2,a3',
    'b1',
    'a4,a5,a6',
    'a7',
  ]);
});

it('bounds a turn by bytes, and gives an item over the bound a turn of its own', () => {
  expect(drain(queueOf('a1 60', 'a2 60', 'a3 500', 'b1 60', 'c1 40'))).toEqual([
    'a1 60',
    'b1 60,c1 40',
    'a2 60',
    'a3 500',
  ]);
});

it('serves others while a party has its turn, and gives it no second one', () => {
  const queue = queueOf('a1', 'a2', 'a3', 'a4');
  const first = queue.take();
  queue.push('b', 'b1', 1);
  expect([queue.take().items, queue.take()]).toEqual([['b1'], undefined]);
  queue.finish(first);
  expect(queue.take().items).toEqual(['a4']);
});

it('tries the parties of a failed batch apart, each after its rest', () => {
  const queue = queueOf('a1', 'b1');
  queue.putBack(queue.take(0), (failures) => 10 * failures);
  queue.push('c', 'c1', 1);
  expect([queue.take(9).items, queue.take(9)]).toEqual([['c1'], undefined]);
  const [a, b] = [queue.take(10), queue.take(10)];
  expect([a.items, b.items]).toEqual([['a1'], ['b1']]);
  queue.putBack(a, (failures) => 10 * failures);
  expect([queue.take(19), queue.take(20).items]).toEqual([undefined, ['a1']]);
});

it("hands over every item once, in its party's order, whatever fails", () => {
  const items = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(120)), { maxLength: 40 });
  const holds = (given, failures) => {
    const queue = queueOf(...given.map(([party, bytes], index) => `${party}${index} ${bytes}`));
    const done = [];
    for (let turn; (turn = queue.take());) {
      if (failures.pop()) queue.putBack(turn, () => 0);
      else {
        done.push(...turn.items);
        queue.finish(turn);
      }
    }
    for (const party of 'abc') {
      const own = given.flatMap(([each, bytes], index) =>
        each === party ? `${party}${index} ${bytes}` : [],
      );
      expect(done.filter((item) => item[0] === party)).toEqual(own);
    }
  };
  fc.assert(fc.property(items, fc.array(fc.boolean()), holds), { seed: 17, numRuns: 200 });
});

it("answers one party's caller while another's batch hangs", async () => {
  const batcher = new FairBatcher(
    async (items) => (items[0] === 'a' ? new Promise(() => {}) : items),
    BOUNDS,
  );
  for (let count = 0; count < 20; count++) void batcher.add('a', 'a', 1);
  expect(await batcher.add('b', 'b', 1)).toEqual(['b']);
});
