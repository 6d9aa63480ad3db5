import { hash } from 'node:crypto';
import type { Print } from '#contracts';
import { base64Cores, encodingsOf, isWord, LONG } from './forms.js';

// A print lets a service find a secret in a text without holding the secret. It has a digest of one form of the
// secret, and a hint: some bits of a rolling hash, which say where in a text that digest is worth computing.

/** A print covers at most this many bytes, from the end of the secret. */
export const LONGEST = 256;
const SHORTEST = 4;

/** A hint gives some of a secret away, so a secret shorter than this gets only `SHORT_HINT` bits of one. */
const STRONG = 32;
export const SHORT_HINT = 12;

const lowered = (byte: number): number => (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte);

/** Each byte in lower case, or 0 if `fold` drops it. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte <= 0x20 || '\\+/-_'.includes(String.fromCharCode(byte)) ? 0 : lowered(byte),
);

/** Drops spaces, controls and `\+/-_`, so that wrapping, UTF-16 and the alphabet of base64 make no difference. */
export function fold(bytes: Buffer): Buffer {
  const folded = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let index = 0; index < bytes.length; index++) {
    const byte = FOLDED[bytes[index] ?? 0];
    if (byte) folded[length++] = byte;
  }
  return folded.subarray(0, length);
}

const ESCAPE =
  /(?:%|\\u00|\\x)([\da-f]{2})|&#x([\da-f]{1,6});|&#(\d{1,6});|(\\[\\nrt"/]|&(?:amp|lt|gt|quot|apos);)/gi;
const NAMED: Record<string, string> = {
  ...{ '\\\\': '\\', '\\n': '\n', '\\r': '\r', '\\t': '\t', '\\"': '"', '\\/': '/' },
  ...{ '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" },
};

/** Undoes one layer of URL, JSON and HTML escapes. */
export const unescaped = (text: string): string =>
  text.replace(ESCAPE, (whole, byte?: string, hex?: string, decimal?: string, named?: string) =>
    named
      ? (NAMED[named] ?? whole)
      : String.fromCharCode(decimal ? Number(decimal) : parseInt(byte ?? hex ?? '', 16)),
  );

/** Each shift pushes older bytes out, so the hash is that of the last 16 alone. */
export const roll = (hint: number, byte: number): number => (hint << 2) ^ Math.imul(byte, 0x9e3779b1);
/** The same over the last 4, in lower case. */
export const rollToken = (hint: number, byte: number): number =>
  (hint << 8) ^ Math.imul(lowered(byte), 0x9e3779b1);

export const digestOf = (bytes: Buffer, match: Print['match']): string =>
  hash('sha256', match === 'token' ? bytes.map(lowered) : bytes, 'base64url').slice(0, 22);

function printOf(bytes: Buffer, match: Print['match'], bits: number): Print {
  const hint = bytes.reduce(match === 'anywhere' ? roll : rollToken, 0) >>> (32 - bits);
  return { match, length: bytes.length, bits, hint, digest: digestOf(bytes, match) };
}

/** What a `Detector` knows a secret by, in each form that it can take. */
export function printsOf(secret: Buffer): Print[] {
  if (secret.length < SHORTEST) return [];
  const [text, strength] = [secret.toString('latin1'), fold(secret).length];
  const bytesOf = (form: string): Buffer => Buffer.from(form, 'latin1');
  // A secret that itself looks escaped is changed when the text around it is unescaped.
  const plain = [text, unescaped(text)];

  const anywhere = [...plain, secret.toString('hex'), ...base64Cores(secret)]
    .map((form) => fold(bytesOf(form)).subarray(-LONGEST))
    .filter(({ length }) => length >= LONG)
    .map((bytes) => printOf(bytes, 'anywhere', strength < STRONG ? SHORT_HINT : 32));
  const whole = (strength < LONG ? [...plain, text.replaceAll(' ', '+'), ...encodingsOf(secret)] : [])
    .filter(({ length }) => length >= SHORTEST)
    .map((form) => printOf(bytesOf(form), isWord(form) ? 'word' : 'token', SHORT_HINT));
  return [...new Map([...anywhere, ...whole].map((print) => [print.match + print.digest, print])).values()];
}
