import { InvalidInput, Problem } from '#contracts';
import { AccessTokenVerifier, IssuerUnavailable } from '#crypto';
import type { ServiceEnvironment } from '../environment.js';
import { personOf, type Person } from './person.js';

export const invalidToken = (why: string): Problem =>
  new Problem('unauthenticated', why, { 'www-authenticate': 'Bearer error="invalid_token"' });

/** Verifies people's OIDC access tokens, and reads their claims. */
export class AccessTokens {
  readonly #verifier: AccessTokenVerifier;

  constructor(private readonly environment: ServiceEnvironment) {
    this.#verifier = new AccessTokenVerifier({
      issuer: environment.WRIT_OIDC_ISSUER,
      audience: environment.WRIT_OIDC_AUDIENCE,
      jwksUrl: environment.WRIT_OIDC_JWKS_URL,
    });
  }

  /** @throws Problem if the token is not valid, or if the issuer's keys cannot be fetched */
  async holderOf(token: string): Promise<Person> {
    try {
      return personOf(await this.#verifier.verify(token), this.environment);
    } catch (error) {
      if (error instanceof InvalidInput)
        throw invalidToken(`The access token is not valid: ${error.message}`);
      throw error instanceof IssuerUnavailable ? new Problem('unavailable', error.message) : error;
    }
  }
}
