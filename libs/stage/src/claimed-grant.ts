import { z } from 'zod';
import type { BusRecord } from '#bus';
import { orInvalid, parseOwnJson, Uuid } from '#contracts';
import { readSignature } from '#crypto';

const Carried = z.object({ dossier: z.object({ intent: z.object({ signature: z.string() }) }) });

/** The grant that a refused record names, by which its dead letter finds the tenant whom it concerns. */
export function claimedGrant({ value, signature }: BusRecord): string | undefined {
  const grantOf = (jws: () => string | undefined): string | undefined =>
    Uuid.safeParse(orInvalid(() => readSignature(jws()).kid)).data;
  return (
    grantOf(() => signature) ??
    grantOf(() => Carried.safeParse(parseOwnJson(String(value))).data?.dossier.intent.signature)
  );
}
