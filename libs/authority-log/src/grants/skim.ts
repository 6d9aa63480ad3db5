import type { BusRecord } from '#bus';

const BEGINNING = Buffer.from('{"kind":"grant",');
/** How `grants` begins a new grant. A record that begins otherwise is read in full, so this need not match them all. */
const NEW_GRANT =
  /^\{"kind":"grant","tenant":"([\w-]+)","id":"([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})","version":1,"by":"(?:[^"\\]|\\.)*","forgetAt":"([\w:.-]+)"/;
const HEAD_BYTES = 512;

/** What a record says of itself. Nothing is verified, so it must affect no other record. */
export interface Claim {
  tenant: string;
  id: string;
  forgetAt: number;
}

/** By the value and not the key, since a genuine record counts under whatever key it was filed. */
export const holdsGrant = ({ value }: BusRecord): boolean =>
  value !== null && value.length > BEGINNING.length && BEGINNING.compare(value, 0, BEGINNING.length) === 0;

/** The claim of a grant's first version, from its first bytes. */
export function skim(value: Buffer): Claim | undefined {
  const [, tenant, id, time = ''] = NEW_GRANT.exec(value.toString('latin1', 0, HEAD_BYTES)) ?? [];
  const forgetAt = Date.parse(time);
  return tenant && id && !Number.isNaN(forgetAt) ? { tenant, id, forgetAt } : undefined;
}
