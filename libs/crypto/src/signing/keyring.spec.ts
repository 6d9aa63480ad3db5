import { expect, it } from '@jest/globals';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { z } from 'zod';
import { Jwks, toTime } from '#contracts';
import { generateKey, Keyring, Signer } from '../index.js';

const [FIRST, SECOND] = [1000, 2000];
const [oldest, older, current, foreign] = await Promise.all([1, 2, 3, 4].map(() => generateKey()));
const listed = (key, service, retiredAt?: number) => ({
  ...key,
  use: 'sig',
  service,
  ...(retiredAt && { retiredAt: toTime(retiredAt), key_ops: [] }),
});
const keyring = new Keyring(
  Jwks.parse({
    keys: [
      listed(oldest, 'policy', FIRST),
      listed(older, 'policy', SECOND),
      listed(current, 'policy'),
      listed(foreign, 'grants'),
    ],
  }),
);

it.each([
  ['a key in use', current, undefined, Infinity],
  ['a retired key', oldest, undefined, FIRST],
  ['a retired key and its next', oldest, older, SECOND],
  ['a retired key and the key in use', older, current, Infinity],
  ["a retired key and another service's", oldest, foreign, FIRST],
  ['a retired key that only names the key in use', oldest, { ...oldest, kid: current.kid }, FIRST],
])('a signature by %s counts until the right time, alone or in a batch', (_, key, next, until) => {
  const signer = new Signer({ ...key, next }, key.kid);
  const signed = [signer.sign({}), signer.signInBatch('[1]'), signer.signInBatch('[2]')];
  for (const { payload, signature } of signed) {
    expect(keyring.signerOf(payload, signature)).toBe('policy');
    expect(keyring.retirementOf(payload, signature)).toBe(until);
  }
});

it('refuses what came from the instant of retirement on', () => {
  const { payload, signature } = new Signer(oldest, oldest.kid).sign({});
  expect(() => keyring.requireInTime(payload, signature, FIRST - 1)).not.toThrow();
  expect(() => keyring.requireInTime(payload, signature, FIRST)).toThrow('retired');
});

it('gives a JOSE library no retired key to verify a token with', async () => {
  const verify = (key) =>
    jwtVerify(new Signer(key, key.kid).signJwt('at+jwt', {}), createLocalJWKSet(keyring.jwks));
  await expect(verify(current)).resolves.toBeDefined();
  await expect(verify(older)).rejects.toThrow('no applicable key');
});

it('reads a record only from a service that may sign it, and only in its shape', () => {
  const signed = new Signer(foreign, foreign.kid).sign({ count: 1 });
  const Counted = z.object({ count: z.int() });
  const record = { value: Buffer.from(signed.payload), signature: signed.signature };
  expect(keyring.readFrom('grants', Counted, record)).toEqual({ count: 1 });
  expect(keyring.readFrom(['policy', 'grants'], Counted, signed)).toEqual({ count: 1 });
  expect(() => keyring.readFrom('policy', Counted, record)).toThrow('grants may not sign');
  expect(() => keyring.readFrom('grants', z.array(Counted), record)).toThrow('expected array');
  expect(() => keyring.readFrom('grants', Counted, { ...record, value: null })).toThrow('no value');
});
