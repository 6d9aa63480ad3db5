import { z } from 'zod';
import { SCHEMES } from './calls/kinds.js';
import { Outcomes } from './calls/outcomes.js';
import { Certificates, Destination, Networks } from './destinations.js';
import { HeaderName } from '../base/headers.js';
import { LIMITS } from '../base/limits.js';
import { OAUTH_KINDS } from '../credentials/oauth.js';
import { durationUpTo, Id, keyword, Name } from '../base/primitives.js';
import { WritAuth } from '../credentials/writ-tokens.js';

const STATIC_KINDS = [
  z.strictObject({ kind: z.literal('bearer'), secret: Name }),
  z.strictObject({ kind: z.literal('header'), secret: Name, header: HeaderName }),
  // Without a username, the secret is `username:password`.
  z.strictObject({
    kind: z.literal('basic'),
    secret: Name,
    username: Id.regex(/^[^:]*$/, 'must not contain a colon').optional(),
  }),
] as const;
export type StaticAuth = z.infer<(typeof STATIC_KINDS)[number]>;

export const Auth = z.discriminatedUnion(
  'kind',
  [z.strictObject({ kind: z.literal('none') }), ...STATIC_KINDS, ...OAUTH_KINDS, WritAuth],
  {
    error: 'must be none, bearer, header, basic, client_credentials, token_exchange, connection or writ',
  },
);
export type Auth = z.infer<typeof Auth>;

/** Whether the credential itself tells the downstream who the user is. */
export const isPersonal = ({ kind }: Auth): boolean =>
  kind === 'writ' || kind === 'token_exchange' || kind === 'connection';

type Kind = keyof typeof SCHEMES;

export const Connector = z
  .strictObject({
    id: Name,
    kind: keyword(Object.keys(SCHEMES) as [Kind, ...Kind[]]),
    baseUrl: Destination,
    /** Defaults to the connector's id. */
    audience: Id.optional(),
    /** For a grant's conditions. */
    region: Id.optional(),
    environment: Id.optional(),
    networks: Networks.default([]),
    auth: Auth.default({ kind: 'none' }),
    tls: z
      .strictObject({
        /** Trusted instead of the public authorities. */
        ca: Certificates.optional(),
        /** The secret that holds the client's certificate and private key, in PEM. */
        certificate: Name.optional(),
      })
      .optional(),
    /** Turns TLS off, so that the password and the data travel in clear. */
    plaintext: z.boolean().optional(),
    /** Carries Writ's signed word on who is calling, for a downstream that sees only a shared credential. */
    identityHeader: HeaderName.optional(),
    /** Who reviews its shared credential. */
    reviewOwner: Id.optional(),
    timeout: durationUpTo(LIMITS.connectorTimeout).default('10s'),
    /** They come after a tool's own. */
    outcomes: Outcomes.optional(),
  })
  .superRefine(({ kind, baseUrl, auth, tls, plaintext, networks, identityHeader }, context) => {
    const schemes: readonly string[] = SCHEMES[kind];
    const scheme = baseUrl.slice(0, baseUrl.indexOf(':')).toLowerCase();
    if (!schemes.includes(scheme)) {
      context.addIssue({
        code: 'custom',
        path: ['baseUrl'],
        message: `must begin with ${schemes.join(' or ')} for the kind ${kind}`,
      });
    }
    if (plaintext && (tls !== undefined || networks.length === 0 || !['smtp', 'postgres'].includes(scheme))) {
      context.addIssue({
        code: 'custom',
        path: ['plaintext'],
        message: 'goes only with smtp:// or postgres://, with networks, and without tls',
      });
    }
    if (identityHeader !== undefined && !scheme.startsWith('http')) {
      context.addIssue({
        code: 'custom',
        path: ['identityHeader'],
        message: `cannot be carried by ${scheme}`,
      });
    }
    if (
      'issuer' in auth &&
      (auth.binding === 'mtls' || auth.authentication === 'tls') &&
      tls?.certificate === undefined
    ) {
      context.addIssue({
        code: 'custom',
        path: ['tls', 'certificate'],
        message: 'is required for a token or a client that uses mutual TLS',
      });
    }
    const logins = scheme === 'stdio' ? ['none'] : ['none', 'basic'];
    if (!scheme.startsWith('http') && !logins.includes(auth.kind)) {
      context.addIssue({
        code: 'custom',
        path: ['auth'],
        message: `must be ${logins.join(' or ')} for ${scheme}`,
      });
    }
  });
export type Connector = z.infer<typeof Connector>;
