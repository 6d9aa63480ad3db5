import { z } from 'zod';

export const SERVICES = ['grants', 'policy', 'approvals', 'credentials', 'dispatch', 'audit'] as const;
export type Service = (typeof SERVICES)[number];

/** The public keys of all services, as `/.well-known/jwks.json` serves them. Retired keys stay. */
export const Jwks = z.object({
  keys: z.array(
    z.object({
      kty: z.literal('OKP'),
      crv: z.enum(['Ed25519', 'X25519']),
      x: z.string(),
      kid: z.string(),
      use: z.enum(['sig', 'enc']),
      service: z.enum(SERVICES),
      /** From then on, a signing key verifies only what came before. */
      retiredAt: z.iso.datetime().optional(),
      /** Empty for a retired key, so that a JOSE library takes no token under it. */
      key_ops: z.array(z.string()).optional(),
    }),
  ),
  /** The public key that vouches for new signing keys. It makes no key trusted: see `Keyring`. */
  voucherKey: z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string() }).optional(),
});
export type Jwks = z.infer<typeof Jwks>;
