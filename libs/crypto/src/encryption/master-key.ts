import { createSecretKey, randomBytes, randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { NamedKey } from '../signing/keyring.js';
import { generationsOf } from '../keys.js';

export const MasterJwk = z.object({
  kty: z.literal('oct'),
  kid: z.string().regex(/^[\w.-]{1,100}$/, 'must be letters, digits, dots and dashes'),
  k: z.string().regex(/^[\w-]{43}$/, 'must be 32 bytes in base64url'),
});
export type MasterJwk = z.infer<typeof MasterJwk>;

export const MasterFile = MasterJwk.extend(generationsOf(MasterJwk));
export type MasterFile = z.infer<typeof MasterFile>;

export const generateMasterKey = (): MasterJwk => ({
  kty: 'oct',
  kid: randomUUID(),
  k: randomBytes(32).toString('base64url'),
});

export const importMasterKey = ({ kid, k }: MasterJwk): NamedKey => ({
  kid,
  key: createSecretKey(k, 'base64url'),
});
