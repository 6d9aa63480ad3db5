import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { calculateJwkThumbprint, exportJWK, generateKeyPair } from 'jose';
import { z } from 'zod';
import { InvalidInput, type PublicJwk } from '#contracts';

export const PrivateJwk = z.object({
  kty: z.enum(['OKP', 'EC']),
  crv: z.enum(['Ed25519', 'X25519', 'P-256']),
  x: z.string(),
  y: z.string().optional(),
  d: z.string(),
  kid: z.string().optional(),
});
export type PrivateJwk = z.infer<typeof PrivateJwk>;

/** A service's key, which the keyring knows by its id. */
export const NamedJwk = PrivateJwk.required({ kid: true });
export type NamedJwk = z.infer<typeof NamedJwk>;

/** A signing key that came by rotation has a voucher, which goes into each of its signatures. */
const VouchedJwk = NamedJwk.extend({
  crv: z.literal('Ed25519'),
  voucher: z.string().max(86).optional(),
});

/** A service's key file. */
export const SigningJwk = VouchedJwk.extend({ next: VouchedJwk.optional() });
export type SigningJwk = z.infer<typeof SigningJwk>;

const SealingJwk = NamedJwk.extend({ crv: z.literal('X25519') });

/**
 * The next and the previous keys in a key file, during a rotation. Only the file's own key signs or encrypts, and
 * all of them decrypt.
 */
export const generationsOf = <Key extends z.ZodType>(key: Key) => ({
  next: key.optional(),
  previous: z.array(z.object({ key, retiredAt: z.iso.datetime() })).optional(),
});

export type Generations<Key> = Key & {
  next?: Key | undefined;
  previous?: { key: Key; retiredAt: string }[] | undefined;
};

export const SealingFile = SealingJwk.extend(generationsOf(SealingJwk));

export const keysIn = <Key extends object>(file: Generations<Key>): Key[] => [
  file,
  ...(file.next ? [file.next] : []),
  ...(file.previous ?? []).map(({ key }) => key),
];

/** Ed25519 signs and X25519 encrypts. The key's id is its RFC 7638 thumbprint. */
export async function generateKey(curve: 'Ed25519' | 'X25519' = 'Ed25519'): Promise<NamedJwk> {
  const algorithm = curve === 'Ed25519' ? 'Ed25519' : 'ECDH-ES';
  const { privateKey } = await generateKeyPair(algorithm, { crv: curve, extractable: true });
  const jwk = PrivateJwk.parse(await exportJWK(privateKey));
  return { ...jwk, kid: await calculateJwkThumbprint(jwk) };
}

export function publicPart<Jwk extends PrivateJwk>({ d, ...rest }: Jwk): Omit<Jwk, 'd'> {
  return rest;
}

export const importPrivateKey = (jwk: PrivateJwk): KeyObject => createPrivateKey({ key: jwk, format: 'jwk' });

/** @throws InvalidInput */
export function importPublicKey(jwk: PublicJwk | Omit<PrivateJwk, 'd'>): KeyObject {
  try {
    return createPublicKey({ key: jwk, format: 'jwk' });
  } catch {
    throw new InvalidInput('key: is not a point on its curve');
  }
}
