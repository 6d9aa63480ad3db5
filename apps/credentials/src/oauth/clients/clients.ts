import { Injectable } from '@nestjs/common';
import { isPem, type Connector, type OAuth } from '#contracts';
import { Secret } from '#crypto';
import { isReason, isWithin } from '#domain';
import type { Egress } from '#egress';
import { splitPem, type Certificate } from '../../secrets/certificate.js';
import { SecretsService, type OpenSecret } from '../../secrets/secrets.service.js';
import { TokenRefusal } from '../refusal.js';
import { ClientSecrets } from './client-secrets.js';

export type OAuthConnector = Omit<Connector, 'auth'> & { auth: OAuth };

/** Writ as one connector's OAuth client. */
export interface Client {
  tenant: string;
  connector: OAuthConnector;
  secret: Secret<string> | undefined;
  /** The ids of the stored credentials that it proves itself with. */
  ids: string[];
  /** The base URLs outside which no secret, code or token is posted, whatever the issuer's metadata says. */
  endpoints: string[];
  egress: Secret<Egress>;
}

export const usesCertificate = ({ authentication, binding }: OAuth): boolean =>
  authentication === 'tls' || binding === 'mtls';

@Injectable()
export class Clients {
  constructor(
    private readonly secrets: SecretsService,
    private readonly clientSecrets: ClientSecrets,
  ) {}

  /**
   * A client that may obtain tokens for the connector's destination.
   * @throws TokenRefusal
   */
  async open(tenant: string, connector: OAuthConnector, certificate?: Certificate): Promise<Client> {
    const { client, tokenDestinations } = await this.#assemble(tenant, connector, certificate);
    if (tokenDestinations.some((base) => isWithin(base, connector.baseUrl))) return client;
    throw new TokenRefusal(
      'destination_refused',
      `The connector ${connector.id} lies outside the tokenDestinations of its client secret. Ask a policy administrator.`,
    );
  }

  /** For revoking, which sends no token to the connector. */
  async openToRevoke(tenant: string, connector: OAuthConnector): Promise<Client> {
    return (await this.#assemble(tenant, connector)).client;
  }

  async #assemble(
    tenant: string,
    connector: OAuthConnector,
    certificate?: Certificate,
  ): Promise<{ client: Client; tokenDestinations: string[] }> {
    const { auth, baseUrl, networks, tls } = connector;
    const egress = new Secret({
      networks: auth.networks ?? networks,
      ca: auth.ca === 'public' ? undefined : (auth.ca ?? tls?.ca),
      certificate: usesCertificate(auth)
        ? (certificate ?? (await this.#certificateOf(tenant, connector)))
        : undefined,
    });
    const common = { tenant, connector, egress };
    if (auth.secret === undefined) {
      const client = { ...common, secret: undefined, ids: [], endpoints: [new URL(auth.issuer).origin] };
      return { client, tokenDestinations: [baseUrl] };
    }
    const secret = await this.#secret(tenant, auth.secret, auth.issuer);
    if (isPem(secret.value.reveal())) {
      throw new TokenRefusal(
        'credential_unavailable',
        `The secret ${auth.secret} is a certificate, which goes only with tls.certificate. Ask a policy administrator.`,
      );
    }
    const { endpoints, tokenDestinations } = await this.clientSecrets.termsOf(tenant, auth.secret, secret);
    return {
      client: {
        ...common,
        secret: secret.value,
        ids: [secret.id],
        endpoints: [secret.destination, ...endpoints],
      },
      tokenDestinations,
    };
  }

  async #certificateOf(tenant: string, { id, tls, baseUrl }: OAuthConnector): Promise<Certificate> {
    const name = tls?.certificate;
    const pem = name === undefined ? '' : (await this.#secret(tenant, name, baseUrl)).value.reveal();
    if (isPem(pem)) return splitPem(pem);
    throw new TokenRefusal(
      'credential_unavailable',
      `The connector ${id} needs a certificate in tls.certificate for mutual TLS. Ask a policy administrator.`,
    );
  }

  async #secret(tenant: string, name: string, url: string): Promise<OpenSecret> {
    const secret = await this.secrets.open(tenant, name, url);
    if (isReason(secret)) throw new TokenRefusal(secret.code, secret.message);
    return secret;
  }
}
