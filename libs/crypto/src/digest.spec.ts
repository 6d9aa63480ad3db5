import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { canonicalJson, digestBytes, digestJson, newSalt } from '#crypto';

const data = process.env.WRIT_JCS_DATA;
const withData = data ? it : it.skip;

withData('gives the published RFC 8785 forms (needs WRIT_JCS_DATA)', () => {
  const names = readdirSync(join(data, 'input'));
  const read = (side: string, name: string) => readFileSync(join(data, side, name), 'utf8');
  expect(names.length).toBeGreaterThanOrEqual(6);
  expect(names.map((name) => [name, canonicalJson(JSON.parse(read('input', name)))])).toEqual(
    names.map((name) => [name, read('output', name)]),
  );
});

it('writes a digest as sha256:<hex>', () => {
  expect(digestBytes('abc')).toBe('sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

it('digests the canonical form, in which an undefined member is absent', () => {
  expect(digestJson({ b: null, c: undefined, a: -0, toJSON: 1 })).toBe(
    digestBytes('{"a":0,"b":null,"toJSON":1}'),
  );
});

it.each([undefined, NaN, Infinity, 'half \ud83d', { '\udc00': 1 }])(
  'has no canonical form for %s',
  (value) => {
    expect(() => canonicalJson(value)).toThrow();
  },
);

it('agrees with the library by which a browser derives a fingerprint', () => {
  const agrees = (value) =>
    canonicalJson([value, undefined, new Date(0)]) === canonicalize([value, undefined, new Date(0)]);
  fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), agrees), { seed: 8785, numRuns: 300 });
});

it('never gives a salt twice', () => {
  expect(new Set(Array.from({ length: 1000 }, newSalt).filter((salt) => salt.length === 22)).size).toBe(1000);
});
