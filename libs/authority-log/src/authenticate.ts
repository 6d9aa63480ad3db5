import type { KeyObject } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import {
  decodeText,
  InvalidInput,
  LIMITS,
  orInvalid,
  parseCall,
  Problem,
  validate,
  type Grant,
  type Signed,
} from '#contracts';
import { importPublicKey, readSignature } from '#crypto';
import { isReason, staleness, liveChainOf } from '#domain';
import type { SignedBytes } from '#service';
import type { AuthorityView } from './authority-view.js';

export interface Authenticated {
  /** The only source of tenant, principal, actor, task and integration. It may be dead. */
  grant: Grant;
  signed: Signed;
}

const keys = new LRUCache<Grant, KeyObject>({
  max: 10_000,
  memoMethod: (grant) => importPublicKey(grant.key),
});

const refuse = (why: string): Problem =>
  new Problem('unauthenticated', `The request cannot be authenticated: ${why}.`);

/** The tenant of the grant that a request names, if the view can read that grant. The request is not verified. */
export function claimedTenant(
  { signature: jws }: Pick<SignedBytes, 'signature'>,
  view: AuthorityView,
): string | undefined {
  try {
    return view.grant(readSignature(jws).kid)?.tenant;
  } catch {
    // `authenticate` meets the same fault, where it holds up no tenant's turn.
    return undefined;
  }
}

/** Catches up for these requests' tenants. A grant that is not known yet may be in any partition. */
export function catchUpFor(requests: Pick<SignedBytes, 'signature'>[], view: AuthorityView): Promise<number> {
  const tenants = [...new Set(requests.map((request) => claimedTenant(request, view)))];
  return view.catchUp(tenants.every((tenant) => tenant !== undefined) ? tenants : undefined);
}

/**
 * Finds the grant whose key signed a workload's request. Catch up first, or a new grant is unknown.
 * @throws Problem, InvalidInput
 */
export async function authenticate(
  { value, signature: jws }: SignedBytes,
  view: AuthorityView,
): Promise<Authenticated> {
  if (!value?.length) throw new InvalidInput('the request has no content');
  if (value.length > LIMITS.requestBytes) {
    throw new Problem(
      'too_large',
      `The request has ${value.length} bytes, and the limit is ${LIMITS.requestBytes} (256 KiB).`,
    );
  }
  const signature = orInvalid(() => readSignature(jws));
  if (signature instanceof InvalidInput) throw refuse(signature.message);

  const grant = view.grant(signature.kid);
  if (!grant) throw refuse("the signature's kid is not the id of a grant");
  if (!(await signature.isValidAsync(value, keys.memo(grant))))
    throw refuse("the signature was not made over these bytes with that grant's key");
  return { grant, signed: { payload: decodeText(value), signature: jws ?? '' } };
}

/**
 * The key of the rate limit that a workload's request counts against. A tenant's dead grants share a separate one, so
 * revoking a flood frees the rate.
 */
export const allowanceOf = (grant: Grant, view: AuthorityView): string =>
  `${grant.tenant} ${isReason(liveChainOf(grant, view.of(grant.tenant), Date.now())) ? 'dead' : 'live'}`;

interface WorkloadRequest {
  id: string;
  time: string;
  data?: unknown;
}

/**
 * Catches up, and reads a fresh request that a workload sent over HTTP. Its grant may be dead.
 * @throws Problem, InvalidInput
 */
type Receiver<More = unknown> = <Request extends WorkloadRequest>(
  bytes: SignedBytes,
  schema: z.ZodType<Request>,
  view: AuthorityView,
) => Promise<{ grant: Grant; request: Request } & More>;

const read: Receiver<{ meter: () => void }> = async (bytes, schema, view) => {
  await catchUpFor([bytes], view);
  const { grant, signed } = await authenticate(bytes, view);
  const request = validate(schema, parseCall(signed.payload));
  const stale = staleness(request.time, Date.now());
  if (stale) throw new InvalidInput(`time: ${stale.message}`);
  return { grant, request, meter: () => bytes.meter?.(allowanceOf(grant, view)) };
};

/** Like `receive`, but without the search for stored credentials, which the caller does itself. */
export const receiveUnscreened: Receiver = async (bytes, schema, view) => {
  const { meter, ...received } = await read(bytes, schema, view);
  meter();
  return received;
};

/** Reads a workload's request, counts it against the rate limit, and refuses it if it holds a stored credential. */
export const receive: Receiver = async (bytes, schema, view) => {
  const received = await receiveUnscreened(bytes, schema, view);
  await view.screen?.(received.grant, received.request);
  return received;
};

/** Like `receive`, but a repeat is not rate-limited. Call `meter` once the request proves to be new. */
export const receiveRepeatable: typeof read = async (bytes, schema, view) => {
  const received = await read(bytes, schema, view);
  await view.screen?.(received.grant, received.request);
  return received;
};

/** @throws InvalidInput */
export function isSignedBy(grant: Grant, { payload, signature: jws }: Signed): boolean {
  const signature = readSignature(jws);
  return signature.kid === grant.id && signature.isValid(payload, keys.memo(grant));
}
