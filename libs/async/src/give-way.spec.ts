import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { giveWay, giveWayAtTimes } from '#async';

it('lets one long job go on in each turn of the event loop', async () => {
  const order: string[] = [];
  const jobs = ['a', 'b'].map((name) => giveWay().then(() => order.push(name)));
  await setImmediate().then(() => order.push('other'));
  await Promise.all(jobs);
  expect(order).toEqual(['a', 'other', 'b']);
});

it('holds a job only once it has had its slice', async () => {
  let [now, hasTurned] = [0, false];
  const pause = giveWayAtTimes(() => now);
  void setImmediate().then(() => (hasTurned = true));
  await pause();
  expect(hasTurned).toBe(false);
  now = 5;
  await pause();
  expect(hasTurned).toBe(true);
});
