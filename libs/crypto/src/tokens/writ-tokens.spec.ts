import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { InvalidInput, PublicJwk } from '#contracts';
import {
  generateKey,
  PrivateJwk,
  publicPart,
  encryptToWorkload,
  Secret,
  decryptAsWorkload,
} from '../index.js';

const p256 = () =>
  PrivateJwk.parse(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }));

it.each([
  ['Ed25519', generateKey],
  ['P-256', p256],
])('what is encrypted to a workload’s %s key opens with that key alone', async (_, newKey) => {
  for (let round = 0; round < 16; round++) {
    const [own, other] = [await newKey(), await newKey()];
    const ciphertext = await encryptToWorkload(new Secret('token'), PublicJwk.parse(publicPart(own)));
    expect((await decryptAsWorkload(ciphertext, own)).reveal()).toBe('token');
    await expect(decryptAsWorkload(ciphertext, other)).rejects.toThrow(InvalidInput);
  }
});

it.each([0, 1])(
  'encrypts nothing to the point of small order with y = %i, which anyone could open',
  async (y) => {
    const x = Buffer.alloc(32).fill(y, 0, 1).toString('base64url');
    await expect(encryptToWorkload(new Secret('token'), { kty: 'OKP', crv: 'Ed25519', x })).rejects.toThrow(
      InvalidInput,
    );
  },
);
