import { hash, randomFillSync } from 'node:crypto';

const SALT_BYTES = 16;
/** Asking for randomness costs more than what most salts protect, so it is fetched for many at once. */
const salts = Buffer.alloc(256 * SALT_BYTES);
let used = salts.length;

/** The package `canonicalize` gives the same, as a test checks, and takes three times as long. */
function canonical(value: unknown): string | undefined {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError('JSON has no such number.');
  if (typeof value === 'string' && !value.isWellFormed())
    throw new TypeError('A text holds half a character.');
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item) ?? 'null').join()}]`;
  const members = value as Record<string, unknown>;
  if (typeof members.toJSON === 'function') return canonical((value as { toJSON(): unknown }).toJSON());
  let text = '';
  for (const key of Object.keys(members).sort()) {
    const member = canonical(members[key]);
    if (member !== undefined) text += `${text && ','}${canonical(key) ?? ''}:${member}`;
  }
  return `{${text}}`;
}

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: unknown): string {
  const text = canonical(value);
  if (text === undefined) throw new TypeError('The value has no JSON form.');
  return text;
}

export const digestBytes = (bytes: string | Buffer): string => `sha256:${hash('sha256', bytes)}`;

export const digestJson = (value: unknown): string => digestBytes(canonicalJson(value));

export function newSalt(): string {
  if (used === salts.length) {
    randomFillSync(salts);
    used = 0;
  }
  return salts.toString('base64url', used, (used += SALT_BYTES));
}

/** A digest that cannot be tested against guesses without the salt. What was made before there were salts has none. */
export const salted = (salt: string | undefined, digest: string): string =>
  salt === undefined ? digest : digestBytes(`${salt} ${digest}`);
