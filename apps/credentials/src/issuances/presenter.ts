import { Injectable } from '@nestjs/common';
import { reason, type ClientSecretItem, type Credential, type Reason } from '#contracts';
import { Secret } from '#crypto';
import { isReason } from '#domain';
import { ClientSecrets } from '../oauth/clients/client-secrets.js';
import { OAuthTokens, type Obtained } from '../oauth/oauth-tokens.js';
import { certificateOf, linesOfKey, type Certificate } from '../secrets/certificate.js';
import { awsKeyOf, describeKey } from '../secrets/keys.js';
import { SecretsService, type OpenSecret } from '../secrets/secrets.service.js';
import type { Order } from '../tokens/claims.js';
import { WritTokens } from '../tokens/writ-tokens.js';
import type { BatchMemo } from './batch-memo.js';
import { present, presentAws } from './credential.js';
import type { Holdings } from './holdings.js';

type StockedOrder = Order & { holdings: Holdings };

const unusable = (why: string): Reason =>
  reason('credential_unavailable', `${why} Ask a policy administrator.`);

const useOf = ({ tokenDestinations }: ClientSecretItem): string =>
  tokenDestinations.length > 0
    ? 'is an OAuth client secret, which only obtains tokens'
    : 'was set only to sign';

const obtained = (credential: Credential, ids: string[] = [], expiresAt = Infinity): Obtained => ({
  credential: new Secret(credential),
  ids,
  expiresAt,
});

/** Puts together all that dispatch presents for one call. It rejects only for a fault that may pass. */
@Injectable()
export class Presenter {
  constructor(
    private readonly secrets: SecretsService,
    private readonly clientSecrets: ClientSecrets,
    private readonly oauth: OAuthTokens,
    private readonly tokens: WritTokens,
  ) {}

  /** Undefined for a connector that needs nothing. */
  async credentialFor(order: StockedOrder, memo: BatchMemo): Promise<Obtained | Reason | undefined> {
    const { definition, connector } = order.tool;
    const { auth, tls, identityHeader, baseUrl: destination } = connector;
    if (definition.credential) {
      const handout = await this.tokens.handOut(order, definition.credential);
      if (isReason(handout)) return handout;
      return obtained({ headers: {}, secrets: [], destination, handout }, [], Date.parse(handout.expiresAt));
    }
    if (auth.kind === 'none' && !tls?.certificate && !identityHeader) return undefined;

    const pem = tls?.certificate ? await this.#open(order, tls.certificate, memo) : undefined;
    if (pem && isReason(pem)) return pem;
    const certificate = pem && certificateOf(pem.value.reveal());
    if (pem && !certificate)
      return unusable(`The connector ${connector.id} names a secret as its certificate that is not one.`);

    const base = await this.#authenticate(order, certificate, memo);
    if (isReason(base)) return base;
    if (!pem && !identityHeader) return base;
    const credential = structuredClone(base.credential.reveal());
    const ids = [...new Set([...base.ids, ...(pem ? [pem.id] : [])])];
    const whole = { ...base, credential: new Secret(credential), ids };
    if (pem && certificate) {
      credential.certificate = certificate;
      credential.secrets.push(...linesOfKey(certificate));
      // Both destinations hold the connector's URL, so the longer one is the narrower.
      if (new URL(pem.destination).pathname.length > new URL(credential.destination).pathname.length)
        credential.destination = pem.destination;
    }
    if (identityHeader) {
      if (Object.keys(credential.headers).some((name) => name.toLowerCase() === identityHeader.toLowerCase()))
        return unusable(`The connector ${connector.id} names one header for both credential and identity.`);
      const { token, signature, expiresAt } = this.tokens.mint('identity', order);
      credential.headers[identityHeader] = token;
      credential.secrets.push(signature);
      whole.expiresAt = Math.min(whole.expiresAt, expiresAt);
    }
    return whole;
  }

  async #authenticate(
    order: StockedOrder,
    certificate: Certificate | undefined,
    memo: BatchMemo,
  ): Promise<Obtained | Reason> {
    const { connector } = order.tool;
    const { auth, baseUrl: destination } = connector;
    switch (auth.kind) {
      case 'none':
        return obtained({ headers: {}, secrets: [], destination });
      case 'writ': {
        const { token, signature, expiresAt } = this.tokens.mint('effect', order);
        const headers = { authorization: `Bearer ${token}` };
        return obtained({ headers, secrets: [signature], destination }, [], expiresAt);
      }
      case 'bearer':
      case 'header':
      case 'basic': {
        const secret = await this.#open(order, auth.secret, memo);
        if (isReason(secret)) return secret;
        const key = describeKey(secret.value.reveal());
        if (key) return unusable(`The secret ${auth.secret} is ${key}.`);
        // A tool could send it to its issuer, and so get the agent a token that no agreement confines.
        const agreement = await this.#agreementOf(order, auth.secret, secret, memo);
        if (agreement) return unusable(`The secret ${auth.secret} ${useOf(agreement)}.`);
        return obtained({ ...present(auth, secret.value.reveal()), destination: secret.destination }, [
          secret.id,
        ]);
      }
      case 'aws': {
        const secret = await this.#open(order, auth.secret, memo);
        if (isReason(secret)) return secret;
        const key = awsKeyOf(secret.value.reveal());
        if (!key)
          return unusable(`The secret ${auth.secret} is not KEY_ID:SECRET or KEY_ID:SECRET:SESSION_TOKEN.`);
        const agreement = await this.#agreementOf(order, auth.secret, secret, memo);
        if (agreement?.tokenDestinations.length)
          return unusable(`The secret ${auth.secret} ${useOf(agreement)}.`);
        const presented = presentAws({ ...key, region: auth.region, service: auth.service });
        return obtained({ ...presented, destination: secret.destination }, [secret.id]);
      }
      case 'client_credentials':
      case 'token_exchange':
      case 'connection':
      case 'jwt_bearer':
      case 'github_app':
        return this.oauth.obtain(order.dossier, connector, auth, certificate);
    }
  }

  #agreementOf(
    { dossier, holdings }: StockedOrder,
    name: string,
    secret: OpenSecret,
    memo: BatchMemo,
  ): Promise<ClientSecretItem | undefined> {
    const { tenant } = dossier.effect;
    const find = () =>
      this.clientSecrets.agreementOf(
        tenant,
        name,
        secret,
        holdings.agreements.filter((each) => each.name === name),
      );
    return memo.once(['agreement', tenant, secret.id], find);
  }

  #open(
    { dossier, tool, holdings }: StockedOrder,
    name: string,
    memo: BatchMemo,
  ): Promise<OpenSecret | Reason> {
    const [{ tenant }, { baseUrl }] = [dossier.effect, tool.connector];
    return memo.once(['secret', tenant, name, baseUrl], () =>
      this.secrets.openStored(
        holdings.secrets.find((each) => each.name === name),
        name,
        baseUrl,
      ),
    );
  }
}
