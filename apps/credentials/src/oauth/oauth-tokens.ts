import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { MINUTE, SECOND, type Connector, type Credential, type OAuth, type Reason } from '#contracts';
import { digestJson, Secret, Signer } from '#crypto';
import type { Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';
import { ENVIRONMENT } from '#service';
import type { CredentialsEnvironment } from '../config.js';
import { Clients, type Client } from './clients/clients.js';
import { ConnectedTokens } from './connections/connected-tokens.js';
import { ConnectionsService, type ConnectionFilter } from './connections/connections.service.js';
import { clientCredentials, exchange } from './issuer/grants.js';
import { Issuers } from './issuer/issuers.js';
import { renewalOf, type Tokens } from './issuer/tokens.js';
import { TokenRefusal } from './refusal.js';
import { SharedWork } from './shared-work.js';
import { signSubject, subjectOf } from './subject-token.js';

export interface Obtained {
  credential: Secret<Credential>;
  /** The ids of the stored credentials that it was made from. */
  ids: string[];
  /** When the token runs out. */
  expiresAt: number;
}

/** Nothing tells Writ that an issuer has withdrawn a token, so one that is cheap to replace is not kept long. */
const LONGEST_CACHED = 5 * MINUTE;
/** Dispatch hands back an issuance that is about to expire. A brief token is worth trying: at worst it is rejected. */
const SHORTEST_OFFERED = 15 * SECOND;

function obtained({ connector, ids }: Client, tokens: Secret<Tokens>, ...more: string[]): Obtained {
  const { accessToken, dpopKey, expiresAt } = tokens.reveal();
  return {
    credential: new Secret({
      headers: { authorization: `${dpopKey ? 'DPoP' : 'Bearer'} ${accessToken}` },
      destination: connector.baseUrl,
      secrets: dpopKey ? [accessToken, dpopKey.d] : [accessToken],
      ...(dpopKey && { dpopKey }),
    }),
    ids: [...ids, ...more],
    expiresAt: Math.max(expiresAt, Date.now() + SHORTEST_OFFERED),
  };
}

/** All that the rest of the service needs of OAuth. */
@Injectable()
export class OAuthTokens {
  readonly #cache = new LRUCache<string, Secret<Tokens>>({ max: 10_000, ttl: LONGEST_CACHED });
  readonly #requests = new SharedWork<Secret<Tokens>>();

  constructor(
    private readonly clients: Clients,
    private readonly issuers: Issuers,
    private readonly connected: ConnectedTokens,
    private readonly connections: ConnectionsService,
    private readonly signer: Signer,
    @Inject(ENVIRONMENT) private readonly environment: CredentialsEnvironment,
  ) {}

  /** @param certificate the connector's client certificate, for a token that is bound to it */
  async obtain(
    dossier: VerifiedDossier,
    connector: Connector,
    auth: OAuth,
    certificate: Credential['certificate'],
  ): Promise<Obtained | Reason> {
    try {
      const client = await this.clients.open(dossier.effect.tenant, { ...connector, auth }, certificate);
      return await this.#obtain(client, dossier);
    } catch (error) {
      if (error instanceof TokenRefusal) return error.reason;
      throw error;
    }
  }

  /** Disconnects them as their owners would, and returns the ids of the revocations. */
  disconnectAll(tx: Transaction, filter: ConnectionFilter, by: string, reason: string): Promise<string[]> {
    return this.connections.disconnectAll(tx, filter, by, reason);
  }

  async #obtain(client: Client, { decision, effect }: VerifiedDossier): Promise<Obtained> {
    const { kind, clientId } = client.connector.auth;
    switch (kind) {
      case 'client_credentials':
        return this.#cached(client, null, () => this.issuers.ask(client, clientCredentials));
      case 'token_exchange': {
        const subject = subjectOf(decision);
        const sign = (aud: string): Secret<string> =>
          signSubject(subject, { iss: this.environment.WRIT_PUBLIC_URL, aud, azp: clientId }, this.signer);
        return this.#cached(client, subject, () => this.issuers.ask(client, exchange(sign, effect.audience)));
      }
      case 'connection': {
        const { id, tokens } = await this.connected.of(client, effect.principal);
        return obtained(client, tokens, id);
      }
    }
  }

  /** The cache key is everything that went into the token, so that it serves no other tenant, user, chain or secret. */
  async #cached(
    client: Client,
    subject: object | null,
    request: () => Promise<Secret<Tokens>>,
  ): Promise<Obtained> {
    const { tenant, connector, ids, egress } = client;
    const key = digestJson({ tenant, connector, ids, subject, egress: egress.reveal() });
    const known = this.#cache.get(key);
    if (known && Date.now() < renewalOf(known.reveal())) return obtained(client, known);

    const tokens = await this.#requests.run(key, request);
    this.#cache.set(key, tokens);
    return obtained(client, tokens);
  }
}
