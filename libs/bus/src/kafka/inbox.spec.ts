import { setImmediate } from 'node:timers/promises';
import { expect, it, jest } from '@jest/globals';
import { Inbox } from './inbox.js';

/** Each letter is a record of that party, and a batch ends only when the test says so. */
function setUp(readAhead?) {
  const batches = [];
  const handler = (records) =>
    new Promise<void>((resolve) => {
      const finish = async () => (resolve(), await setImmediate());
      batches.push({ offsets: records.map(({ offset }) => offset), finish });
    });
  const inbox = new Inbox(handler, () => {}, true, readAhead);
  const fetch = async (partition, first, letters) => {
    const records = [...letters].map((_, index) => ({
      partition,
      offset: first + index,
      value: Buffer.alloc(400),
    }));
    inbox.add(partition, records, [...letters], first + letters.length);
    await setImmediate();
  };
  return { inbox, batches, fetch };
}

it('handles a record behind a backlog at once, and commits only up to the first that is not handled', async () => {
  const { inbox, batches, fetch } = setUp();
  await fetch(0, 0, `${'a'.repeat(300)}b`);
  expect(batches.map(({ offsets }) => [offsets[0], offsets.length])).toEqual([
    [0, 200],
    [300, 1],
  ]);
  await batches[1].finish();
  expect(inbox.uncommitted()).toEqual([[0, 0]]);
  await batches[0].finish();
  expect(inbox.uncommitted()).toEqual([[0, 200]]);
  await batches[2].finish();
  expect(inbox.uncommitted()).toEqual([[0, 301]]);
  inbox.committed([[0, 301]]);
  expect(inbox.uncommitted()).toEqual([]);
});

it('after a rebalance, drops a lost partition and what is fetched again of a kept one', async () => {
  const { inbox, batches, fetch } = setUp();
  await fetch(0, 0, 'a');
  await fetch(1, 50, 'aa');
  inbox.keepOnly([0]);
  await fetch(0, 0, 'aa');
  await batches[0].finish();
  await batches[1].finish();
  expect(batches.map(({ offsets }) => offsets)).toEqual([[0], [1]]);
  expect(inbox.uncommitted()).toEqual([[0, 2]]);
});

it('fetches no more while it holds its bound in bytes', async () => {
  const { inbox, batches, fetch } = setUp(2500);
  await fetch(0, 0, 'aa');
  expect(inbox.hasRoom(0)).toBe(true);
  await fetch(0, 2, 'a');
  const resume = jest.fn();
  inbox.whenRoom(0, resume);
  expect([inbox.hasRoom(0), resume.mock.calls.length]).toEqual([false, 0]);
  await batches[0].finish();
  expect(resume).toHaveBeenCalledTimes(1);
});
