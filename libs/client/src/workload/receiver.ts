import type { z } from 'zod';
import {
  Handout,
  HandoutClaims,
  Id,
  InvalidInput,
  Slug,
  TOKEN_TYPES,
  TokenQuery,
  validate,
  WritClaims,
  type EffectDetails,
  type JsonObject,
  type Reply,
  type TokenUse,
} from '#contracts';
import {
  digestBytes,
  digestJson,
  importPublicKey,
  kidOfToken,
  readSignature,
  Signer,
  decryptAsWorkload,
  verifyWritToken,
  type PrivateJwk,
  type Secret,
} from '#crypto';
import { Http } from '../transport/http.js';
import { ServiceKeys } from '../events/service-keys.js';

export interface ReceiverSettings {
  /** Writ's public address. */
  issuer: string;
  /** Any tenant can name any audience, so the audience alone proves nothing. */
  tenant: string;
  audience: string;
  /** Where the keys are fetched, if Writ has another address from here. */
  url?: string | undefined;
}

/** What the token's effect must be. Each part that is given is checked. */
export interface ExpectedEffect {
  tool?: string;
  /** All of the tool's arguments, including those that went into the path. */
  arguments?: JsonObject;
  resources?: string[];
  /** As it arrived: `url` is the path and query, and `body` the bytes. */
  request?: { method: string; url: string; body?: string | Buffer | undefined };
}

/** A request that a workload made itself, with a handout. */
export interface HandoutUse {
  /** What the request would do. */
  access: 'read' | 'write';
  scope: string;
  resources: string[];
  /** The bytes that the API has its clients sign, and the workload's detached JWS over them. */
  payload: string | Buffer;
  signature: string | undefined;
}

/** The token is not valid for this request. Answer 401. */
export class TokenRefused extends Error {
  override readonly name = 'TokenRefused';
}

function demand(holds: boolean, otherwise: string): void {
  if (!holds) throw new InvalidInput(otherwise);
}

function checkEffect(
  details: EffectDetails,
  { tool, arguments: args, resources, request }: ExpectedEffect,
): void {
  demand(tool === undefined || details.actions[0] === tool, 'it is for another tool');
  demand(!args || details.argumentsDigest === digestJson(args), 'it is for other arguments');
  demand(!resources || details.resourcesDigest === digestJson(resources), 'it is for other resources');
  if (!request) return;
  demand(details.request !== undefined, 'it names no request, so check the arguments instead');
  demand(details.request?.method === request.method.toUpperCase(), 'it is for another method');
  demand(details.request?.targetDigest === digestBytes(request.url), 'it is for another path or query');
  demand(details.request?.bodyDigest === digestBytes(request.body ?? ''), 'it is for another body');
}

function checkUse(
  { access, scope, cnf, authorization_details: [details] }: HandoutClaims,
  use: HandoutUse,
): void {
  demand(access === 'write' || use.access === 'read', 'it can only read');
  demand(scope === use.scope, 'it is for another scope');
  demand(
    use.resources.length > 0 && use.resources.every((resource) => details.resources?.includes(resource)),
    'it is for other resources',
  );
  demand(
    readSignature(use.signature).isValid(use.payload, importPublicKey(cnf.jwk)),
    'the request is not signed by the workload that it was handed to',
  );
}

/**
 * For a service that Writ or its workloads call. Each method takes a token, with or without `Bearer`, and throws
 * TokenRefused. Any other error means that Writ could not be reached.
 */
export class Receiver {
  readonly #keys: ServiceKeys;
  readonly #http: Http;
  readonly #tenant: string;
  readonly #names: { issuer: string; audience: string };

  constructor({ issuer, tenant, audience, url = issuer }: ReceiverSettings) {
    demand(
      !!issuer && Slug.safeParse(tenant).success && Id.safeParse(audience).success,
      'a receiver needs an issuer, a tenant and an audience',
    );
    this.#keys = new ServiceKeys(url);
    this.#http = new Http(url);
    this.#tenant = tenant;
    this.#names = { issuer: issuer.replace(/\/+$/, ''), audience };
  }

  /** The token of a connector with `auth: {kind: writ}`. */
  verify(authorization: string | undefined, expected: ExpectedEffect = {}): Promise<WritClaims> {
    return this.#verify('effect', authorization, WritClaims, (claims) =>
      checkEffect(claims.authorization_details[0], expected),
    );
  }

  /** The value of a connector's `identityHeader`. */
  verifyIdentity(header: string | undefined, expected: ExpectedEffect = {}): Promise<WritClaims> {
    return this.#verify('identity', header, WritClaims, (claims) =>
      checkEffect(claims.authorization_details[0], expected),
    );
  }

  /** What a credential tool handed out. It is good for many requests, so each must be checked against it. */
  verifyHandout(authorization: string | undefined, use: HandoutUse): Promise<HandoutClaims> {
    return this.#verify('handout', authorization, HandoutClaims, (claims) => checkUse(claims, use));
  }

  async #verify<Claims extends WritClaims>(
    use: TokenUse,
    header: string | undefined,
    schema: z.ZodType<Claims>,
    check: (claims: Claims) => void,
  ): Promise<Claims> {
    try {
      const token = header?.replace(/^Bearer +/i, '') ?? '';
      const kid = kidOfToken(token);
      const keyring = await this.#keys.covering([kid]);
      const claims = validate(
        schema,
        await verifyWritToken(token, keyring.jwks, { ...this.#names, typ: TOKEN_TYPES[use] }),
      );
      demand(claims.tenant === this.#tenant, 'it is for another tenant');
      check(claims);
      if (keyring.isRetired(kid)) await this.#requireIssued(token, claims);
      return claims;
    } catch (error) {
      throw error instanceof InvalidInput
        ? new TokenRefused(`The token is refused: ${error.message}`)
        : error;
    }
  }

  /** Whoever has a retired key can put any date in a token, so Writ is asked whether it made this one. */
  async #requireIssued(token: string, { txn }: WritClaims): Promise<void> {
    const query = validate(TokenQuery, { txn, digest: digestBytes(token) });
    const { issued } = await this.#http.call('GET /v1/credentials/tokens', { query });
    demand(issued, 'its key is retired, and Writ did not issue it');
  }
}

export interface OpenHandout extends Omit<Handout, 'sealed'> {
  token: Secret<string>;
  /** A detached JWS over a request's bytes, by the key that the token is bound to. */
  sign: (payload: string | Buffer) => string;
}

/** Opens a credential tool's reply with the private key of the grant that called it. @throws InvalidInput */
export async function openHandout(
  { status, reason, result, grant }: Reply,
  key: PrivateJwk,
): Promise<OpenHandout> {
  demand(status === 'succeeded', `no credential was handed out: ${reason.message}`);
  const { sealed, ...about } = validate(Handout, result?.body);
  const signer = new Signer(key, grant);
  return {
    ...about,
    token: await decryptAsWorkload(sealed, key),
    sign: (payload) => signer.signBytes(payload),
  };
}
