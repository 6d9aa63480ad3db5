import { sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { InvalidInput, MINUTE } from '#contracts';
import { AccessTokenVerifier, generateKey, IssuerUnavailable, publicPart, signAccessToken } from '#crypto';

const [first, second] = [await generateKey(), await generateKey()];

let server: Server;
let issuer: string;
let verifier: AccessTokenVerifier;
let provider: { keys: object[]; status: number; fetches: number };
let clock: number;

beforeEach(async () => {
  provider = { keys: [publicPart(first)], status: 200, fetches: 0 };
  server = createServer(({ url }, response) => {
    if (url === '/keys') provider.fetches++;
    const body = url === '/keys' ? { keys: provider.keys } : { issuer, jwks_uri: `${issuer}/keys` };
    response.writeHead(provider.status, { connection: 'close' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  verifier = new AccessTokenVerifier({ issuer, audience: 'writ' });
  clock = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => clock);
});

afterEach(async () => {
  jest.restoreAllMocks();
  await once(server.close(), 'close');
});

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
const claims = (fields = {}) => ({ iss: issuer, aud: 'writ', sub: 'alice', exp: inSeconds(600), ...fields });
const verify = async (fields = {}, key = first) =>
  verifier.verify(await signAccessToken(claims(fields), key));
const tenTimes = <Value>(work: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: 10 }, (_, index) => work(index)));

describe('an access token', () => {
  it('may have several audiences, and come from a clock 11 s ahead', async () => {
    const fields = { aud: ['other', 'writ'], iat: inSeconds(11), nbf: inSeconds(11) };
    await expect(verify(fields)).resolves.toMatchObject(fields);
  });

  it.each(['RS256', 'ES256'])('may be signed with %s', async (alg) => {
    const { publicKey, privateKey } = await generateKeyPair(alg);
    provider.keys.push({ ...(await exportJWK(publicKey)), kid: alg });
    const token = await new SignJWT(claims()).setProtectedHeader({ alg, kid: alg }).sign(privateKey);
    await expect(verifier.verify(token)).resolves.toMatchObject({ sub: 'alice' });
  });

  /** Signed as it stands, whatever the header says. */
  function verifyUnder(header) {
    const parts = [{ alg: 'EdDSA', kid: first.kid, ...header }, claims()];
    const input = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    const signature = sign(null, Buffer.from(input), { key: first, format: 'jwk' });
    return verifier.verify(`${input}.${signature.toString('base64url')}`);
  }

  it('may have a header that nobody knows, if that is not critical', async () => {
    expect(await verifyUnder({ other: true })).toMatchObject({ iss: issuer });
  });

  it.each([
    ['for another audience', () => verify({ aud: ['writ-other'] })],
    ['for no audience', () => verify({ aud: undefined })],
    ['from another issuer', () => verify({ iss: `${issuer}/other` })],
    ['expired', () => verify({ exp: inSeconds(-120) })],
    ['without an expiry', () => verify({ exp: undefined })],
    ['not valid yet', () => verify({ nbf: inSeconds(600) })],
    ['signed by another key under a known kid', () => verify({}, { ...second, kid: first.kid })],
    ['unsigned', () => verifier.verify(new UnsecuredJWT(claims()).encode())],
    ['marked with an unknown critical header', () => verifyUnder({ crit: ['other'], other: true })],
    ['marked as not encoded', () => verifyUnder({ crit: ['b64'], b64: false })],
    ['not a token', () => verifier.verify('a.b.c')],
    [
      'signed with the public key as an HMAC secret',
      async () => {
        const token = new SignJWT(claims()).setProtectedHeader({ alg: 'HS256', kid: first.kid });
        return verifier.verify(await token.sign(Buffer.from(first.x, 'base64url')));
      },
    ],
  ])('is refused when it is %s', (_, attempt) => expect(attempt()).rejects.toThrow(InvalidInput));
});

describe("the issuer's keys", () => {
  it('are fetched once for the first tokens, and once more for a new kid', async () => {
    const token = await signAccessToken(claims(), first);
    await tenTimes(() => verifier.verify(token));
    expect(provider.fetches).toBe(1);
    provider.keys.push(publicPart(second));
    await tenTimes(() => verify({}, second));
    expect(provider.fetches).toBe(2);
  });

  it('are not fetched again for each unknown kid, but are after a pause', async () => {
    await verify();
    for (const kid of 'abcde') await expect(verify({}, { ...second, kid })).rejects.toThrow(InvalidInput);
    expect(provider.fetches).toBe(2);
    provider.keys.push(publicPart(second));
    clock += MINUTE;
    await verify({}, second);
    expect(provider.fetches).toBe(3);
  });

  it("being unavailable is not the token's fault, and passes", async () => {
    provider.status = 503;
    await expect(verify()).rejects.toThrow(IssuerUnavailable);
    provider.status = 200;
    await expect(verify()).resolves.toMatchObject({ sub: 'alice' });
  });
});
