import { types } from 'node:util';
import { AuthorizationResponseError, ResponseBodyError, WWWAuthenticateChallengeError } from 'openid-client';
import { DestinationRefused } from '#egress';
import { IssuerDown, issuerFault, TokenRefusal } from '../refusal.js';

/** An issuer can echo a secret in any field, so only these error codes are ever passed on. */
const STANDARD_ERRORS = [
  'access_denied',
  'invalid_request',
  'invalid_client',
  'invalid_grant',
  'invalid_scope',
  'invalid_target',
  'unauthorized_client',
  'unsupported_grant_type',
  'unsupported_response_type',
  'unsupported_token_type',
  'invalid_dpop_proof',
  'use_dpop_nonce',
  'login_required',
  'consent_required',
  'interaction_required',
  'server_error',
  'temporarily_unavailable',
];

const causesOf = (error: unknown): Error[] =>
  types.isNativeError(error) || error instanceof Error ? [error, ...causesOf(error.cause)] : [];
const hasCode = (error: unknown, pattern: RegExp): boolean =>
  causesOf(error).some((cause) => 'code' in cause && pattern.test(String(cause.code)));

export const isTimeout = (error: unknown): boolean =>
  hasCode(error, /TIMEOUT|ETIMEDOUT/) || causesOf(error).some(({ name }) => name === 'TimeoutError');

function errorCodeOf(error: unknown): string | undefined {
  if (error instanceof WWWAuthenticateChallengeError) return 'invalid_client';
  return error instanceof ResponseBodyError || error instanceof AuthorizationResponseError
    ? error.error
    : undefined;
}

/** The library's errors hold requests and answers, so none of them is logged or passed on. */
export function refusalOf(error: unknown, issuer: string): TokenRefusal {
  const causes = causesOf(error);
  const own = causes.find((cause) => cause instanceof TokenRefusal);
  if (own) return own;

  if (causes.some((cause) => cause instanceof DestinationRefused))
    return issuerFault(issuer, 'is outside the networks that may be reached', 'destination_refused');

  const code = errorCodeOf(error);
  if (code !== undefined) {
    const known = STANDARD_ERRORS.find((each) => each === code);
    return issuerFault(issuer, `refused${known ? ` with ${known}` : ''}`, 'credential_unavailable', known);
  }
  if (hasCode(error, /CERT|_SSL_|_TLS_|_OSSL_|UNABLE_TO_VERIFY/))
    return issuerFault(issuer, 'cannot be reached over trusted TLS');
  if (isTimeout(error) || hasCode(error, /^(E(?!RR_)|UND_ERR)/)) return new IssuerDown(issuer);
  return issuerFault(issuer, 'gave an answer that is not valid OAuth');
}
