import { z } from 'zod';
import { InvalidInput, orInvalid, parseOwnJson, Signed, toTime } from '#contracts';
import type { Entry } from './entry.js';

const Dated = z.object({ at: z.iso.datetime() });

/** When a signed text says that it was made. A leaf does not say, and counts through its checkpoint. */
export const dateOf = ({ payload }: Signed): number =>
  Date.parse(Dated.safeParse(orInvalid(() => parseOwnJson(payload))).data?.at ?? '') || -Infinity;

/**
 * Whoever has a retired key can backdate a checkpoint, but not what the other services signed. So that key covers
 * nothing that they did later.
 * @throws InvalidInput
 */
export function requireBefore(retiredAt: number, { documents, content }: Entry): void {
  if (retiredAt === Infinity) return;
  const change = Signed.safeParse(content).data;
  if ((change ? [change] : documents).some((signed) => dateOf(signed) >= retiredAt))
    throw new InvalidInput(`it is from after the checkpoint's key was retired, at ${toTime(retiredAt)}`);
}
