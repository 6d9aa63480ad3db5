/** A secret with fewer characters could be part of ordinary text, so it counts only as a whole token. */
export const LONG = 16;

/** A short secret of letters may be a word, so it counts only in its own case, and not inside a name like `a_b`. */
export const isWord = (secret: string): boolean => secret.length < LONG && /^[a-z]+$/i.test(secret);

/** The part of a base64 text that the secret alone decides, at each of the three offsets that it can begin at. */
export function base64Cores(secret: string | Buffer): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    const core = bytes
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    return [core, core.replaceAll('+', '-').replaceAll('/', '_')];
  });
}

/** The secret encoded by itself. */
export const encodingsOf = (secret: Buffer): string[] => [
  secret.toString('hex'),
  secret.toString('base64').replaceAll('=', ''),
  secret.toString('base64url'),
];
