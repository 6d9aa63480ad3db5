import { hash, randomBytes } from 'node:crypto';
import canonicalize from 'canonicalize';

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: unknown): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError('The value has no JSON form.');
  return text;
}

export const digestBytes = (bytes: string | Buffer): string => `sha256:${hash('sha256', bytes)}`;

export const digestJson = (value: unknown): string => digestBytes(canonicalJson(value));

export const newSalt = (): string => randomBytes(16).toString('base64url');

/** A digest that cannot be tested against guesses without the salt. What was made before there were salts has none. */
export const salted = (salt: string | undefined, digest: string): string =>
  salt === undefined ? digest : digestBytes(`${salt} ${digest}`);
