import { isDeepStrictEqual } from 'node:util';
import type { Reply } from '#contracts';

export const heading = (title: string): void => console.log(`\n${title}`);

export const say = (speaker: string, line: string): void => console.log(`   ${speaker.padEnd(14)} ${line}`);

/** An assertion: the tour ends rather than tell of something that did not happen. */
export function claim(what: string, actual: unknown, expected: unknown): void {
  if (!isDeepStrictEqual(actual, expected)) {
    throw new Error(`${what} should be ${JSON.stringify(expected)}, but is ${JSON.stringify(actual)}.`);
  }
}

export function tellOutcome(
  { status, reason, result }: Reply,
  ...expected: [Reply['status'], string?]
): void {
  const detail = status === 'succeeded' ? JSON.stringify(result?.body) : `${reason.code}. ${reason.message}`;
  say('writ', `${status}: ${detail}`);
  claim('The outcome', [status, reason.code].slice(0, expected.length), expected);
}
