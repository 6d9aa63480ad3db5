import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { SEEDED } from '../../../test/support/fixtures.js';
import { SCRUBBED, scrubberFor } from './scrub.js';

const json = (text: string) => JSON.stringify(text).slice(1, -1);
const each = (spell: (code: number) => string) => (text: string) =>
  Array.from(text, (character) => spell(character.charCodeAt(0))).join('');

const ENCODINGS: Record<string, (text: string) => string> = {
  'plain text': (text) => text,
  'upper case': (text) => text.toUpperCase(),
  JSON: json,
  'JSON in JSON': (text) => json(json(text)),
  'JSON with escaped slashes': (text) => json(text).replaceAll('/', '\\/'),
  'JSON with every character escaped': each((code) => `\\u00${code.toString(16)}`),
  'a URL': encodeURIComponent,
  'a URL in a URL': (text) => encodeURIComponent(encodeURIComponent(text)),
  'a form': (text) => new URLSearchParams({ a: text }).toString().slice(2),
  'a form in a URL': (text) => encodeURIComponent(new URLSearchParams({ a: text }).toString().slice(2)),
  HTML: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;'),
  'HTML by number': each((code) => `&#${code};`),
  hex: (text) => Buffer.from(text).toString('hex'),
  'UTF-16': (text) => Buffer.from(text, 'utf16le').toString(),
};

const secrets = fc.stringMatching(/^[!-~][ -~]{14,90}[!-~]$/, { size: 'medium' });
const RUNS = { ...SEEDED, numRuns: 40 };

describe('scrubbing', () => {
  it('takes a secret out of every encoding, and leaves what surrounds it', () => {
    fc.assert(
      fc.property(secrets, (secret) => {
        const scrub = scrubberFor([secret]);
        for (const [name, encode] of Object.entries(ENCODINGS))
          expect(scrub(`${name} «${encode(secret)}»`)).toBe(`${name} «${SCRUBBED}»`);
      }),
      RUNS,
    );
  });

  it('takes it out of base64, wherever in the encoded text it begins', () => {
    fc.assert(
      fc.property(secrets, fc.constantFrom('base64', 'base64url'), (secret, encoding) => {
        const scrub = scrubberFor([secret]);
        for (const before of ['', 'a', 'ab'])
          expect(scrub(Buffer.from(`${before}${secret}!`).toString(encoding))).toMatch(
            /^.{0,3}\[redacted\].{0,5}$/,
          );
      }),
      RUNS,
    );
  });

  it('takes out repeated and overlapping secrets whole', () => {
    const scrub = scrubberFor(['first-shared', 'shared-second']);
    expect(scrub('first-shared-second, first-shared')).toBe(`${SCRUBBED}, ${SCRUBBED}`);
  });

  it.each(['k3y-9z', 'Tr0ub4dor&3"x y'])('takes the short secret %s out of every encoding', (secret) => {
    for (const [name, encode] of Object.entries(ENCODINGS))
      expect(scrubberFor([secret])(`${name} «${encode(secret)}»`)).toBe(`${name} «${SCRUBBED}»`);
  });

  it.each(['key=@&x', 'Bearer%20@', '"one\\n@"', 'A\0@\0B', 'ÿ@ÿ', 'x_@', '/@/', 'xab12-@'])(
    'takes a short secret out of %j',
    (text) => {
      expect(scrubberFor(['ab12-ab12'])(text.replace('@', 'ab12-ab12'))).toBe(text.replace('@', SCRUBBED));
    },
  );

  it('leaves a longer word or number that holds a short secret', () => {
    const text = 'passport, Pass, pass_id, passé, 9123456, 1234567, a123456f';
    expect(scrubberFor(['pass', '123456'])(`${text}, pass`)).toBe(`${text}, ${SCRUBBED}`);
  });

  it('treats a secret as text, and never as a pattern', () => {
    expect(scrubberFor(['.*.*', ''])('nothing to hide')).toBe('nothing to hide');
  });
});
