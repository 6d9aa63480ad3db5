import { createPrivateKey, hash, type KeyObject } from 'node:crypto';
import { CompactEncrypt, compactDecrypt, decodeProtectedHeader, errors, jwtVerify } from 'jose';
import { InvalidInput, type Jwks, type PublicJwk } from '#contracts';
import { importPrivateKey, importPublicKey, type PrivateJwk } from '../keys.js';
import { Secret } from '../encryption/secret.js';

const CLOCK_TOLERANCE_SECONDS = 5;

/** The key that a token names. Use it only to look up the keys that verify it. @throws InvalidInput */
export function kidOfToken(token: string): string {
  try {
    const { kid } = decodeProtectedHeader(token);
    if (typeof kid === 'string') return kid;
  } catch {
    // Refused below.
  }
  throw new InvalidInput('it is not a JWT with a kid');
}

/** The claims of a token that `credentials` signed. No other service's key counts. @throws InvalidInput */
export async function verifyWritToken(
  token: string,
  { keys }: Jwks,
  expected: { typ: string; issuer: string; audience: string },
): Promise<unknown> {
  const named = kidOfToken(token);
  const jwk = keys.find(
    ({ kid, use, service }) => kid === named && use === 'sig' && service === 'credentials',
  );
  if (!jwk) throw new InvalidInput("it is not signed with a key of Writ's credentials service");
  try {
    const { payload } = await jwtVerify(token, importPublicKey(jwk), {
      ...expected,
      algorithms: ['EdDSA'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
      requiredClaims: ['exp'],
    });
    return payload;
  } catch (error) {
    throw error instanceof errors.JOSEError ? new InvalidInput(error.message) : error;
  }
}

const PRIME = 2n ** 255n - 19n;
/** What comes before the 32 bytes of an X25519 key in PKCS #8 (RFC 8410). */
const X25519_PKCS8 = Buffer.from('302e020100300506032b656e04220420', 'hex');

function invert(value: bigint): bigint {
  let [result, base] = [1n, value];
  for (let exponent = PRIME - 2n; exponent > 0n; exponent >>= 1n) {
    if (exponent & 1n) result = (result * base) % PRIME;
    base = (base * base) % PRIME;
  }
  return result;
}

/**
 * An Ed25519 point becomes the X25519 point u = (1 + y) / (1 - y) of RFC 7748. It is public, so it need not take
 * constant time.
 */
function publicAgreementKey(jwk: PublicJwk): KeyObject {
  if (jwk.crv !== 'Ed25519') return importPublicKey(jwk);
  const y =
    BigInt.asUintN(255, BigInt(`0x${Buffer.from(jwk.x, 'base64url').reverse().toString('hex')}`)) % PRIME;
  const u = ((1n + y) * invert(PRIME + 1n - y)) % PRIME;
  const x = Buffer.from(u.toString(16).padStart(64, '0'), 'hex').reverse().toString('base64url');
  return importPublicKey({ kty: 'OKP', crv: 'X25519', x });
}

/** An Ed25519 key's scalar is the first half of its seed's SHA-512 (RFC 8032). */
function privateAgreementKey(jwk: PrivateJwk): KeyObject {
  if (jwk.crv !== 'Ed25519') return importPrivateKey(jwk);
  const scalar = hash('sha512', Buffer.from(jwk.d, 'base64url'), 'buffer').subarray(0, 32);
  return createPrivateKey({ key: Buffer.concat([X25519_PKCS8, scalar]), format: 'der', type: 'pkcs8' });
}

/** A compact JWE that only the workload's signing key opens. @throws InvalidInput for a point of small order */
export async function encryptToWorkload(token: Secret<string>, key: PublicJwk): Promise<string> {
  try {
    return await new CompactEncrypt(Buffer.from(token.reveal()))
      .setProtectedHeader({ alg: 'ECDH-ES', enc: 'A256GCM', cty: 'JWT' })
      .encrypt(publicAgreementKey(key));
  } catch {
    throw new InvalidInput('nothing can be sealed to this key');
  }
}

/** @throws InvalidInput */
export async function decryptAsWorkload(ciphertext: string, key: PrivateJwk): Promise<Secret<string>> {
  try {
    const { plaintext } = await compactDecrypt(ciphertext, privateAgreementKey(key), {
      keyManagementAlgorithms: ['ECDH-ES'],
      contentEncryptionAlgorithms: ['A256GCM'],
    });
    return new Secret(Buffer.from(plaintext).toString());
  } catch {
    throw new InvalidInput('the credential is not sealed to this key');
  }
}
