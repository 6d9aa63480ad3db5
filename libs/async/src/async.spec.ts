import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { Batcher, Loop, retryForever, within } from '#async';

const NEVER = 2 ** 30;

describe('Batcher', () => {
  it('puts what arrives during a batch into a later one', async () => {
    let late: Promise<number[]> | undefined;
    const batcher: Batcher<number, number[]> = new Batcher(async (items) => {
      late ??= batcher.add(3);
      return items;
    });
    expect(await Promise.all([batcher.add(1), batcher.add(2)])).toEqual([
      [1, 2],
      [1, 2],
    ]);
    expect(await late).toEqual([3]);
  });

  it('fails only the items of the batch that failed', async () => {
    const batcher = new Batcher<number>(async (items) => {
      if (items.includes(1)) throw new Error('broken');
    }, 2);
    const settled = await Promise.allSettled([1, 2, 3].map((item) => batcher.add(item)));
    expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'fulfilled']);
  });
});

describe('Loop', () => {
  it('outlives an error, misses no wake during a step, and stops', async () => {
    const errors: unknown[] = [];
    let steps = 0;
    const step = async () => {
      if (++steps === 1) throw new Error('broken');
    };
    const loop = new Loop(NEVER, step, (error) => void errors.push(error)).start();
    loop.wake();
    await setImmediate();
    expect([steps, errors.length]).toEqual([2, 1]);
    await loop.stop();
    expect(steps).toBe(2);
  });
});

describe('retryForever', () => {
  const broken = () => Promise.reject(new Error('broken'));

  it('tries until it works', async () => {
    let failures = 0;
    expect(
      await retryForever(
        async () => (failures ? 'done' : broken()),
        () => failures++,
      ),
    ).toBe('done');
  });

  it('gives up when aborted', async () => {
    const controller = new AbortController();
    await expect(retryForever(broken, () => controller.abort(), controller.signal)).rejects.toThrow(
      'aborted',
    );
  });
});

it('within gives the result, or the error for lateness', async () => {
  const late = () => new Error('late');
  expect(await within(NEVER, Promise.resolve(1), late)).toBe(1);
  await expect(within(0, new Promise(() => {}), late)).rejects.toThrow('late');
});
