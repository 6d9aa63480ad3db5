import { z } from 'zod';
import { Certificates, Networks } from '../bundle/destinations.js';
import { PageQuery } from '../base/pages.js';
import { BaseUrl, Id, Name, Text, Uuid } from '../base/primitives.js';
import { isPem, SecretRequest } from './secrets.js';

const client = {
  // If this were the metadata's own address, discovery would trust whichever issuer that document names.
  issuer: BaseUrl.refine((url) => !url.includes('/.well-known/'), 'must be the issuer, not its metadata'),
  clientId: Id,
  secret: Name.optional(),
  /** How the client proves itself: by its secret in a header or in the body, or by the connector's certificate. */
  authentication: z.enum(['basic', 'post', 'tls']).default('basic'),
  scopes: z
    .array(Id.regex(/^[!#-[\]-~]+$/, 'must be one scope, with no space or quote'))
    .max(100)
    .default([]),
  /** RFC 8707. An MCP connector's defaults to its address. */
  resource: z.url().max(2000).optional(),
  binding: z.enum(['dpop', 'mtls']).optional(),
  /** How the issuer is reached, where that differs from the connector. */
  networks: Networks.optional(),
  ca: z.union([z.literal('public'), Certificates]).optional(),
};

function checkSecret(
  { authentication, secret }: { authentication: string; secret?: string | undefined },
  context: z.RefinementCtx,
): void {
  const isNeeded = authentication === 'basic' || authentication === 'post';
  if (isNeeded === (secret !== undefined)) return;
  const message = `${isNeeded ? 'is required' : 'has no use'} with authentication: ${authentication}`;
  context.addIssue({ code: 'custom', path: ['secret'], message });
}

/** The kinds of `auth` whose token comes from an authorization server. */
export const OAUTH_KINDS = [
  z
    .strictObject({
      kind: z.literal('client_credentials'),
      ...client,
      parameters: z.strictObject({ audience: Id }).partial().optional(),
    })
    .superRefine(checkSecret),
  // Never a public client: all tenants' subject tokens have one signer, so only the client tells them apart.
  z.strictObject({ kind: z.literal('token_exchange'), ...client }).superRefine(checkSecret),
  z
    .strictObject({
      kind: z.literal('connection'),
      ...client,
      authentication: z.enum(['basic', 'post', 'tls', 'none']).default('basic'),
      parameters: z.strictObject({ audience: Id, access_type: Id, prompt: Id }).partial().optional(),
    })
    .superRefine(checkSecret),
] as const;
export type OAuth = z.infer<(typeof OAUTH_KINDS)[number]>;

/** The `typ` of the JWT that Writ offers in a token exchange. */
export const SUBJECT_TOKEN_TYPE = 'writ-subject+jwt';

/**
 * A client secret, with where it and its tokens may be sent. Widening that takes the secret itself, so only someone who
 * knows it can.
 */
export const ClientSecretRequest = z.strictObject({
  value: SecretRequest.shape.value.refine((value) => !isPem(value), 'must not be a certificate'),
  /** The issuer, or a base URL that holds it and its endpoints. */
  destination: BaseUrl,
  /** Where the tokens that it obtains may go. */
  tokenDestinations: z.array(BaseUrl).max(100),
  /** The issuer's endpoints that lie outside the destination. */
  endpoints: z.array(BaseUrl).max(10).default([]),
});
export type ClientSecretRequest = z.infer<typeof ClientSecretRequest>;

export const ClientSecretItem = z.object({
  name: Name,
  destination: z.string(),
  tokenDestinations: z.array(z.string()),
  endpoints: z.array(z.string()),
});
export type ClientSecretItem = z.infer<typeof ClientSecretItem>;

export const ConnectRequest = z.strictObject({ connector: Name });
export type ConnectRequest = z.infer<typeof ConnectRequest>;

const access = { connector: Name, issuer: z.string(), destination: z.string(), scopes: z.array(z.string()) };

/** Where the user signs in, and what they are about to allow. */
export const ConnectLink = z.object({
  ...access,
  url: z.string(),
  redirectUri: z.string(),
  expiresAt: z.string(),
});
export type ConnectLink = z.infer<typeof ConnectLink>;

export const FinishRequest = z.strictObject({
  callbackUrl: z.url('must be the whole address that the browser ended at').max(16_000),
});
export type FinishRequest = z.infer<typeof FinishRequest>;

/** A user's own account at a downstream system. */
export const ConnectionItem = z.object({
  id: Uuid,
  user: Id,
  ...access,
  /** It is `outdated` while its connector or its user is no longer as at connecting. */
  status: z.enum(['active', 'outdated', 'disconnected']),
  connectedAt: z.string(),
  disconnection: z
    .object({
      revocation: Uuid,
      by: Id,
      at: z.string(),
      reason: z.string(),
      /** What became of its tokens at the issuer. */
      downstream: z.enum(['pending', 'revoked', 'unsupported', 'failed']),
    })
    .optional(),
});
export type ConnectionItem = z.infer<typeof ConnectionItem>;

export const ConnectionQuery = PageQuery.extend({ connector: Name.optional(), user: Id.optional() });
export type ConnectionQuery = z.infer<typeof ConnectionQuery>;

export const DisconnectQuery = z.strictObject({ reason: Text.default('The account was disconnected.') });
export type DisconnectQuery = z.infer<typeof DisconnectQuery>;
