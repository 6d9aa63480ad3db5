import { Inject, Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  InvalidInput,
  LIMITS,
  reason,
  SECOND,
  TOKEN_TYPES,
  toMilliseconds,
  toTime,
  type CredentialRequest,
  type Handout,
  type HandoutClaims,
  type Reason,
  type TokenUse,
} from '#contracts';
import { digestBytes, encryptToWorkload, Secret, Signer } from '#crypto';
import { ENVIRONMENT, type ServiceEnvironment } from '#service';
import { claimsOf, type Order } from './claims.js';

export interface Minted {
  token: string;
  /** The part to scrub. The rest is no secret, and is worthless without it. */
  signature: string;
  expiresAt: number;
}

/** The tokens that Writ signs itself. Only their digests are stored. */
@Injectable()
export class WritTokens {
  constructor(
    private readonly signer: Signer,
    private readonly view: AuthorityView,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {
    // Only a handout needs its grant, so the view keeps none until a bundle has such a tool.
    view.onChange(({ change: { kind, body } }) => {
      if (kind === 'bundle' && body.tools.some((tool) => tool.credential))
        view.keepGrants().catch(() => undefined);
    });
  }

  mint(use: 'effect' | 'identity', order: Order): Minted {
    const now = Date.now();
    const claims = claimsOf(order, this.environment.WRIT_PUBLIC_URL, now, now + LIMITS.issuanceLifetime);
    const token = this.#sign(use, claims, order);
    return { token, signature: token.slice(token.lastIndexOf('.') + 1), expiresAt: claims.exp * SECOND };
  }

  /** A token for the workload's own requests. It cannot be revoked, so it never outlives the grant. */
  async handOut(order: Order, { access, expiresIn }: CredentialRequest): Promise<Handout | Reason> {
    const { decision, effect } = order.dossier;
    await this.view.keepGrants();
    const grant = this.view.of(effect.tenant).grant(decision.grant);
    if (!grant) return reason('grant_expired', 'The grant has expired. Ask for a new one.');

    const now = Date.now();
    const expiresAt = Math.min(now + toMilliseconds(expiresIn), Date.parse(grant.expiresAt));
    const claims: HandoutClaims = {
      ...claimsOf(order, this.environment.WRIT_PUBLIC_URL, now, expiresAt),
      access,
      cnf: { jwk: grant.key },
    };
    try {
      const token = new Secret(this.#sign('handout', claims, order));
      const sealed = await encryptToWorkload(token, grant.key);
      return { sealed, audience: claims.aud, expiresAt: toTime(claims.exp * SECOND) };
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return reason('credential_unavailable', "Nothing can be sealed to the grant's key. Use a new key.");
    }
  }

  #sign(use: TokenUse, claims: object, { tokens }: Order): string {
    const token = this.signer.signJwt(TOKEN_TYPES[use], claims);
    tokens.push(digestBytes(token));
    return token;
  }
}
