import { CompactEncrypt, compactDecrypt, decodeProtectedHeader } from 'jose';
import { z } from 'zod';
import type { NamedKey } from '../signing/keyring.js';
import { Secret } from './secret.js';

const ENCRYPTION = 'A256GCM';

/** A public X25519 key agrees on a content key, and a symmetric key wraps one. */
const algorithmFor = ({ key }: NamedKey): string => (key.type === 'secret' ? 'A256KW' : 'ECDH-ES');

/** Encrypts as a compact JWE, which opens only for the same `context`. */
export function encrypt(secret: Secret<string>, to: NamedKey, context: string): Promise<string> {
  return new CompactEncrypt(new TextEncoder().encode(secret.reveal()))
    .setProtectedHeader({ alg: algorithmFor(to), enc: ENCRYPTION, kid: to.kid, context })
    .encrypt(to.key);
}

/** A ciphertext that no retry will decrypt. It is named like jose's own errors, which mean the same. */
export class JWEUnopenable extends Error {
  override readonly name = 'JWEUnopenable';
}

const Heading = z.object({ kid: z.string(), context: z.string() });

/** Which key and context a ciphertext names. Only `decrypt` shows that this is true. */
export function headingOf(ciphertext: string): z.infer<typeof Heading> {
  try {
    return Heading.parse(decodeProtectedHeader(ciphertext));
  } catch {
    throw new JWEUnopenable('It is not a compact JWE.');
  }
}

export async function decrypt(ciphertext: string, own: NamedKey, context: string): Promise<Secret<string>> {
  const { plaintext, protectedHeader } = await compactDecrypt(ciphertext, own.key, {
    keyManagementAlgorithms: [algorithmFor(own)],
    contentEncryptionAlgorithms: [ENCRYPTION],
  });
  if (protectedHeader.context !== context) throw new JWEUnopenable('It was encrypted for another use.');
  return new Secret(Buffer.from(plaintext).toString());
}
