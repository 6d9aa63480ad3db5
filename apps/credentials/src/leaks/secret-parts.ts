import { createPrivateKey } from 'node:crypto';
import { isPem } from '#contracts';
import { splitPem } from '../secrets/certificate.js';

/** A key's private number is in every form that the key can take, and not in its certificate, which is public. */
function privateBytes(key: string): Buffer {
  const parsed = createPrivateKey(key);
  try {
    return Buffer.from(parsed.export({ format: 'jwk' }).d ?? '', 'base64url');
  } catch {
    // Some kinds of key have no JWK.
    return parsed.export({ format: 'der', type: 'pkcs8' });
  }
}

/** The parts of a stored value that give access: all of it, or the key in `Token key`, `user:key` or `key:X`. */
export function secretParts(value: string): Buffer[] {
  if (isPem(value)) return [privateBytes(splitPem(value).key)];
  const parts = [
    value.replace(/^\w+ (?=\S{8,}$)/, ''),
    value.replace(/^[^:]*:/, ''),
    value.replace(/:.?$/, ''),
  ];
  // A piece of a few characters is more likely a placeholder than a key.
  return [...new Set([value, ...parts.filter(({ length }) => length >= 6)])].map((part) => Buffer.from(part));
}
