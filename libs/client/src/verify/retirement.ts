import { z } from 'zod';
import { InvalidInput, orInvalid, parseOwnJson, Signed, Time, toTime } from '#contracts';
import type { Keyring } from '#crypto';
import type { Entry } from './entry.js';

const Dated = z.object({ at: z.string() });

/** When a signed text says that it was made. A leaf has no date, so only its checkpoint's is checked. */
export function dateOf({ payload }: Signed): number {
  const at = Dated.safeParse(orInvalid(() => parseOwnJson(payload))).data?.at;
  if (at === undefined) return -Infinity;
  // A date that cannot be read counts as later than every retirement.
  const time = Time.safeParse(at).data;
  return time === undefined ? Number.MAX_VALUE : Date.parse(time);
}

/**
 * Whoever has a retired key can backdate a checkpoint, but not what the other services signed. So a checkpoint
 * under that key must cover no document from after its retirement.
 * @throws InvalidInput
 */
export function requireBefore(retiredAt: number, { documents, content }: Entry, keyring: Keyring): void {
  if (retiredAt === Infinity) return;
  const change = Signed.safeParse(content).data;
  // The intent is among the documents, and its workload may have written any date in it.
  const isWrits = ({ payload, signature }: Signed): boolean =>
    !(orInvalid(() => keyring.signerOf(payload, signature)) instanceof InvalidInput);
  if ([...documents, ...(change ? [change] : [])].some((each) => dateOf(each) >= retiredAt && isWrits(each)))
    throw new InvalidInput(`it is from after the checkpoint's key was retired, at ${toTime(retiredAt)}`);
}
