import { format, inspect } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import {
  generateKey,
  generateMasterKey,
  importMasterKey,
  importPrivateKey,
  importPublicKey,
  publicPart,
  encrypt,
  Secret,
  decrypt,
} from '#crypto';

const secret = new Secret('correct horse');

async function publicKeys() {
  const jwk = await generateKey('X25519');
  return [importPublicKey(publicPart(jwk)), importPrivateKey(jwk)].map((key) => ({ kid: jwk.kid, key }));
}

async function masterKeys() {
  const key = importMasterKey(generateMasterKey());
  return [key, key];
}

describe.each([
  ['a public key', publicKeys],
  ['the master key', masterKeys],
])('a secret encrypted to %s', (_, newKeys) => {
  it('opens with that key and context only', async () => {
    const [[to, own], [, other]] = [await newKeys(), await newKeys()];
    const ciphertext = await encrypt(secret, to, 'intent 1');
    expect((await decrypt(ciphertext, own, 'intent 1')).reveal()).toBe('correct horse');
    await expect(decrypt(ciphertext, own, 'intent 2')).rejects.toThrow('another use');
    await expect(decrypt(ciphertext, other, 'intent 1')).rejects.toThrow('decryption');
  });

  it('cannot be relabelled for another context', async () => {
    const [to, own] = await newKeys();
    const [header, ...rest] = (await encrypt(secret, to, 'intent 1')).split('.');
    const relabelled = Buffer.from(
      Buffer.from(header, 'base64url').toString().replace('intent 1', 'intent 2'),
    );
    const ciphertext = [relabelled.toString('base64url'), ...rest].join('.');
    await expect(decrypt(ciphertext, own, 'intent 2')).rejects.toThrow('decryption');
  });
});

it('a Secret cannot be printed, serialized or copied out', () => {
  const printed = [
    `${secret}`,
    JSON.stringify([secret, { ...secret }, structuredClone(secret)]),
    format('%s %o %j', secret, secret, secret),
    inspect(new Error('failed', { cause: secret }), {
      showHidden: true,
      customInspect: false,
      getters: true,
    }),
  ];
  expect(printed.join()).not.toContain('horse');
});
