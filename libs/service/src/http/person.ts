import { z } from 'zod';
import { commaList } from '#config';
import {
  CLI_CLIENT,
  CONSOLE_CLIENT,
  Id,
  InvalidInput,
  isJsonObject,
  SECOND,
  Slug,
  toTime,
  validate,
  type Authentication,
  type Me,
  type Role,
} from '#contracts';

/** Who holds the access token. */
export interface Person extends Me {
  authentication: Authentication;
  /** The OAuth client that the token was issued to. */
  client: string | undefined;
  /** Whether that client is one that people operate themselves, so that an approval through it is not a program's. */
  mayApprove: boolean;
}

/** Where an issuer puts what Writ needs. Each is a claim's name or, from a slash, a JSON Pointer. */
export const ClaimsEnvironment = z.object({
  WRIT_OIDC_USER_CLAIM: Id.default('sub').describe(
    'Choose one that users cannot edit. SCIM and risk signals must name users by the same value',
  ),
  WRIT_OIDC_TENANT_CLAIM: Id.default('tenant').describe('Choose one that users cannot edit'),
  WRIT_OIDC_ROLES_CLAIM: Id.default('roles').describe('It holds a list, or words separated by spaces'),
  WRIT_OIDC_SESSION_CLAIM: Id.default('sid').describe('The login session'),
  WRIT_OIDC_CLIENT_CLAIM: Id.optional().describe(
    "The token's client, such as Okta's `cid`. Left out, `azp` or `client_id`",
  ),
  WRIT_OIDC_TENANT: Slug.optional().describe('One tenant for everyone, in place of a claim'),
  /** Keeps another application's `admin` from being Writ's. */
  WRIT_OIDC_ROLE_PREFIX: z.string().default(''),
  WRIT_OIDC_MFA_ACRS: commaList(Id)
    .default([])
    .describe('A list of the values of `acr` that prove a second factor'),
  WRIT_CONSOLE_CLIENT_ID: Id.default(CONSOLE_CLIENT).describe("The console's OIDC client"),
  WRIT_APPROVER_CLIENTS: commaList(Id)
    .optional()
    .describe("A list of the clients whose tokens can say yes. Left out, the console's and `writ-cli`"),
});
export type ClaimsEnvironment = z.infer<typeof ClaimsEnvironment>;

const EpochSeconds = z
  .number()
  .min(0)
  .max(1e11)
  .transform((seconds) => toTime(seconds * SECOND))
  .optional();

const Roles = z.union([z.array(z.string()), z.string().transform((words) => words.split(' '))]).default([]);
const Methods = z.array(Id).max(20).default([]);

const stepsTo = (place: string): string[] =>
  place.startsWith('/')
    ? place
        .slice(1)
        .split('/')
        .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    : [place];

/** @throws InvalidInput */
export function personOf(claims: unknown, settings: ClaimsEnvironment): Person {
  function claim<Value>(place: string, schema: z.ZodType<Value>): Value {
    const value = stepsTo(place).reduce(
      (outer, step) => (isJsonObject(outer) && Object.hasOwn(outer, step) ? outer[step] : undefined),
      claims,
    );
    try {
      return validate(schema, value);
    } catch (error) {
      throw error instanceof InvalidInput ? new InvalidInput(`${place}: ${error.message}`) : error;
    }
  }

  const prefix = settings.WRIT_OIDC_ROLE_PREFIX;
  const methods = claim('amr', Methods);
  const places = settings.WRIT_OIDC_CLIENT_CLAIM ? [settings.WRIT_OIDC_CLIENT_CLAIM] : ['azp', 'client_id'];
  const clients = new Set(places.flatMap((place) => claim(place, z.string().optional()) ?? []));
  // A token that names two clients was exchanged between them, so it counts as neither's.
  const [client] = clients.size === 1 ? clients : [];
  const approvers = settings.WRIT_APPROVER_CLIENTS ?? [settings.WRIT_CONSOLE_CLIENT_ID, CLI_CLIENT];
  return {
    client,
    mayApprove: client !== undefined && approvers.includes(client),
    tenant: settings.WRIT_OIDC_TENANT ?? claim(settings.WRIT_OIDC_TENANT_CLAIM, Slug),
    user: claim(settings.WRIT_OIDC_USER_CLAIM, Id),
    roles: claim(settings.WRIT_OIDC_ROLES_CLAIM, Roles).flatMap((role) =>
      role.startsWith(prefix) ? role.slice(prefix.length) : [],
    ),
    authentication: {
      session: claim(settings.WRIT_OIDC_SESSION_CLAIM, Id.optional()),
      time: claim('auth_time', EpochSeconds),
      issuedAt: claim('iat', EpochSeconds),
      methods,
      mfa:
        methods.includes('mfa') ||
        settings.WRIT_OIDC_MFA_ACRS.some((acr) => acr === claim('acr', z.unknown())),
    },
  };
}

export const hasRole = (person: Person, role: Role): boolean => person.roles.includes(role);
