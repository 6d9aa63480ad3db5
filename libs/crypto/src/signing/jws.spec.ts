import { describe, expect, it } from '@jest/globals';
import { exportJWK, FlattenedSign, flattenedVerify, generateKeyPair } from 'jose';
import { InvalidInput } from '#contracts';
import { importPublicKey, PrivateJwk, publicPart, readSignature, Signer } from '#crypto';
import { keyring, signers, workloadKey } from '../../../../test/support/fixtures.js';

const BYTES = Buffer.from('{"note": "café"}\r\n');
const encode = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url');

async function keysFor(alg: string) {
  const pair = await generateKeyPair(alg, { extractable: true });
  const jwk = PrivateJwk.parse(await exportJWK(pair.privateKey));
  return { ...pair, jwk, imported: importPublicKey(publicPart(jwk)) };
}

describe.each(['EdDSA', 'Ed25519', 'ES256'])('a detached JWS with %s', (alg) => {
  it('from jose holds for those bytes and that key only', async () => {
    const { privateKey, imported } = await keysFor(alg);
    const jws = await new FlattenedSign(BYTES).setProtectedHeader({ alg, kid: 'grant-1' }).sign(privateKey);
    const { kid, isValid } = readSignature(`${jws.protected}..${jws.signature}`);

    expect([kid, isValid(BYTES, imported), isValid(BYTES.toString(), imported)]).toEqual([
      'grant-1',
      true,
      true,
    ]);
    expect(isValid(BYTES.subarray(0, -1), imported)).toBe(false);
    for (const other of ['Ed25519', 'ES256'])
      expect(isValid(BYTES, (await keysFor(other)).imported)).toBe(false);
  });

  it('from Writ is accepted by jose', async () => {
    const { jwk, publicKey } = await keysFor(alg);
    const [header, detached, signature] = new Signer(jwk, 'grant-1').signBytes(BYTES).split('.');
    const jws = { protected: header, payload: BYTES.toString('base64url'), signature };
    expect(detached).toBe('');
    expect((await flattenedVerify(jws, publicKey)).protectedHeader?.kid).toBe('grant-1');
  });
});

describe('readSignature', () => {
  const [header, , signature] = new Signer(workloadKey, 'k').signBytes(BYTES).split('.');

  it.each([
    { alg: 'none', kid: 'k' },
    { alg: 'HS256', kid: 'k' },
    { alg: 'EdDSA' },
    { alg: 'EdDSA', kid: 'k', crit: ['exp'], exp: 1 },
    { alg: 'EdDSA', kid: 'k', b64: false },
    null,
  ])('refuses the header %j', (refused) => {
    expect(() => readSignature(`${encode(refused)}..${signature}`)).toThrow(InvalidInput);
  });

  it.each([
    ['missing', undefined],
    ['unsigned', `${header}..`],
    ['attached', `${header}.${encode({})}.${signature}`],
    ['not JSON', `AAAA..${signature}`],
  ])('refuses one that is %s', (_, jws) => expect(() => readSignature(jws)).toThrow(InvalidInput));
});

describe('the keyring', () => {
  it('names the signer, and remembers it for the same bytes only', () => {
    const jws = signers.policy.signBytes(BYTES);
    expect([keyring.signerOf(BYTES, jws), keyring.signerOf(BYTES, jws)]).toEqual(['policy', 'policy']);
    expect(() => keyring.signerOf('{}', jws)).toThrow('does not match');
  });

  it("refuses a stranger's key, also under a service's kid", () => {
    for (const kid of ['stranger', keyring.jwks.keys[0].kid])
      expect(() => keyring.signerOf(BYTES, new Signer(workloadKey, kid).signBytes(BYTES))).toThrow(
        InvalidInput,
      );
  });
});
