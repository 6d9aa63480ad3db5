import { base64Cores, encodingsOf, isWord, LONG } from './forms.js';

export const SCRUBBED = '[redacted]';

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
/** Shorter pieces would match by chance. */
const SHORTEST = 4;
/** The longest spelling of one character that is recognised. */
const WIDEST_CHARACTER = 16;

/** One ASCII character as it is written in plain text, JSON (nested too), a URL or HTML. */
function spellings(character: string): string {
  const code = character.charCodeAt(0);
  const digits = code.toString(16).padStart(2, '0');
  const hex = digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const forms = [
    `\\x${digits}`,
    `\\\\{1,8}u00${hex}`,
    `%(?:25)?${hex}`,
    `&#(?:0{0,3}${code}|x0{0,3}${hex});`,
  ];
  if ('"\\/'.includes(character)) forms.push(`\\\\{1,7}\\x${digits}`);
  if (character in ENTITIES) forms.push(`&${ENTITIES[character] ?? ''};`);
  if (character === ' ') forms.push('\\+', '%2b');
  // Longest first, so that an escape is not cut in two. The NUL is for UTF-16.
  return `(?:${forms.reverse().join('|')})\\0?`;
}

/** Long needles are matched piece by piece, which also catches a part of one, and keeps each pattern small. */
function piecesOf(needle: string): string[] {
  const size = 32;
  if (needle.length <= 2 * size) return [needle];
  return Array.from({ length: Math.ceil(needle.length / size) }, (_, index) =>
    needle.slice(Math.min(index * size, needle.length - size)).slice(0, size),
  );
}

const patternOf = (piece: string, flags = 'gi'): RegExp =>
  new RegExp(piece.split('').map(spellings).join(''), flags);

/** A test whose pattern is made when it is first needed, and kept. */
function testFor(piece: string): (text: string) => boolean {
  let pattern: RegExp | undefined;
  return (text) => (pattern ??= patternOf(piece, 'i')).test(text);
}

/** What every spelling of a character has, but for the plain one. */
const MAY_BE_ESCAPED = /[\\%&+\0]|[^\0-\x7f]/;

/**
 * Keeps the needles whose start is in a text. A whole pattern takes milliseconds to compile, and is rarely needed.
 * In a text without escapes, even the start needs no pattern.
 */
function sieveFor(needles: string[]): (text: string) => string[] {
  const starts = needles.map((needle) => {
    const start = needle.slice(0, SHORTEST);
    return { needle, plain: start.toLowerCase(), tests: [testFor(start.slice(0, 1)), testFor(start)] };
  });
  return (text) => {
    if (starts.length === 0) return [];
    const lower = MAY_BE_ESCAPED.test(text) ? undefined : text.toLowerCase();
    return starts
      .filter(({ plain, tests }) => lower?.includes(plain) ?? tests.every((test) => test(text)))
      .map(({ needle }) => needle);
  };
}

/** How much of the end of a cut text could be the beginning of a secret that is no longer recognised. */
export const UNSAFE_TAIL = 64 * WIDEST_CHARACTER;

type Span = readonly [start: number, end: number];

/** An escape ends in a letter or a digit, whatever it stands for. */
const ENDS_IN_ESCAPE = /(?:%(?:25)?[\da-f]{2}|\\(?:[bfnrt]|x[\da-f]{2}|u[\da-f]{4}))$/i;

function spansOfToken(text: string, token: string): Span[] {
  const [pattern, joining] = isWord(token)
    ? [patternOf(token, 'g'), /^[\w\p{Script=Latin}]$/u]
    : [patternOf(token), /^[a-z\d]$/i];
  const joins = (...neighbours: (string | undefined)[]): boolean =>
    neighbours.every((character = '') => joining.test(character));
  const spans: Span[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [start, end] = [match.index, pattern.lastIndex];
    const isUtf16 = match[0].slice(0, -1).includes('\0');
    const before = text.slice(
      Math.max(start - WIDEST_CHARACTER, 0),
      isUtf16 ? Math.max(start - 1, 0) : start,
    );
    // Outside UTF-16, a NUL after the token is its edge.
    const stop = !isUtf16 && match[0].endsWith('\0') ? end - 1 : end;
    const isInside =
      (joins(before.at(-1), token[0]) && !ENDS_IN_ESCAPE.test(before)) || joins(token.at(-1), text[stop]);
    if (isInside) pattern.lastIndex = start + 1;
    else spans.push([start, stop]);
  }
  return spans;
}

/** Removes the secrets from a text, in any letter case, escaped, in base64 or in hex. A short one must stand whole. */
export function scrubberFor(secrets: string[]): (text: string) => string {
  const needles = secrets.flatMap((secret) => [
    ...(secret.length >= LONG ? [secret] : []),
    ...(secret.length >= LONG / 2 ? [Buffer.from(secret).toString('hex'), ...base64Cores(secret)] : []),
  ]);
  const pieces = [...new Set(needles.flatMap(piecesOf))];
  const tokens = secrets
    .filter(({ length }) => length >= SHORTEST && length < LONG)
    .flatMap((secret) => [secret, ...(secret.length < LONG / 2 ? encodingsOf(Buffer.from(secret)) : [])]);

  const [piecesIn, tokensIn] = [sieveFor(pieces), sieveFor(tokens)];

  return (text) => {
    const patterns = piecesIn(text).map((piece) => patternOf(piece));
    // All matches are found first: replacing one could break up another that overlaps it.
    const spans = [
      ...patterns.flatMap((pattern) =>
        Array.from(text.matchAll(pattern), ({ index, 0: match }): Span => [index, index + match.length]),
      ),
      ...tokensIn(text).flatMap((token) => spansOfToken(text, token)),
    ];
    let [scrubbed, done] = ['', 0];
    for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
      if (start > done || scrubbed === '') scrubbed += text.slice(done, start) + SCRUBBED;
      done = Math.max(done, end);
    }
    return scrubbed + text.slice(done);
  };
}
