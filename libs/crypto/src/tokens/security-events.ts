import { createPublicKey } from 'node:crypto';
import { createLocalJWKSet, decodeJwt, errors, jwtVerify, type JWTVerifyOptions } from 'jose';
import { LIMITS, SECOND, type TransmitterKey, type TransmitterRequest } from '#contracts';
import type { Claims } from './access-tokens.js';

/** The codes of RFC 8935, section 2.4, that Writ answers with. */
type SecurityEventFault = 'invalid_request' | 'invalid_key' | 'invalid_issuer' | 'invalid_audience';

export class SecurityEventRefused extends Error {
  constructor(
    readonly code: SecurityEventFault,
    description: string,
  ) {
    super(description);
  }
}

/** How long a transmitter may go on retrying one token. */
export const SECURITY_EVENT_AGE = LIMITS.retention;

const SHORTEST_MODULUS = 2048;

export function isSoundKey(key: TransmitterKey): boolean {
  try {
    const { asymmetricKeyDetails } = createPublicKey({ key, format: 'jwk' });
    return (asymmetricKeyDetails?.modulusLength ?? Infinity) >= SHORTEST_MODULUS;
  } catch {
    return false;
  }
}

/** Who the token says that it is from. Use it only to look up the keys that verify it. */
export function claimedIssuer(token: string): unknown {
  try {
    return decodeJwt(token).iss;
  } catch {
    throw new SecurityEventRefused('invalid_request', 'The body is not a signed JWT.');
  }
}

function refusalOf(error: unknown): SecurityEventRefused {
  if (!(error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired))
    return new SecurityEventRefused('invalid_key', "None of the transmitter's registered keys signed this.");
  const code = ({ iss: 'invalid_issuer', aud: 'invalid_audience' } as const)[error.claim];
  return new SecurityEventRefused(code ?? 'invalid_request', error.message);
}

/**
 * The claims of a Security Event Token (RFC 8417). Its explicit type keeps an ID token or an access token of the same
 * issuer from passing for one. A key set admits only asymmetric algorithms.
 * @throws SecurityEventRefused
 */
export async function verifySecurityEvent(
  token: string,
  { issuer, audience, keys }: TransmitterRequest,
): Promise<Claims> {
  const options: JWTVerifyOptions = {
    typ: 'secevent+jwt',
    issuer,
    audience,
    requiredClaims: ['jti'],
    maxTokenAge: SECURITY_EVENT_AGE / SECOND,
    clockTolerance: LIMITS.requestLead / SECOND,
  };
  // One by one, because a token need not name its key.
  let refusal = refusalOf(undefined);
  for (const key of keys) {
    try {
      return (await jwtVerify(token, createLocalJWKSet({ keys: [key] }), options)).payload;
    } catch (error) {
      refusal = refusalOf(error);
      if (refusal.code !== 'invalid_key') break;
    }
  }
  throw refusal;
}
