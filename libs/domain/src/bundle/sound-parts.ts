import { LRUCache } from 'lru-cache';
import { digestBytes } from '#crypto';

const sound = new LRUCache<string, true>({ max: 20_000 });

export const digestOfPart = (part: unknown): string => digestBytes(JSON.stringify([part]));

/**
 * Skips a check that has found nothing before, so that a change to a large bundle checks only what it changes.
 * @param inputs all that the check reads
 */
export function* unlessKnownSound<Fault>(inputs: unknown[], faults: Iterable<Fault>): Generator<Fault> {
  const key = digestOfPart(inputs);
  if (sound.get(key)) return;
  let isSound = true;
  for (const fault of faults) {
    isSound &&= fault === undefined;
    yield fault;
  }
  if (isSound) sound.set(key, true);
}
