import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jsonFile } from '#config';
import { CLI_CLIENT, Connection, HOUR, SECOND, validate } from '#contracts';
import { NamedJwk, signAccessToken } from '#crypto';

export interface DevelopmentIdentity {
  tenant: string;
  user: string;
  roles?: string[] | undefined;
  mfa?: boolean | undefined;
  /** Left out, each token is a new login session. */
  session?: string | undefined;
  /** Left out, the CLI's, whose tokens can approve. Name another for a token that an integration is to hold. */
  client?: string | undefined;
}

/** How to reach the stack that `writ up` runs in this directory. */
export function readConnection(directory: string): Connection {
  const file = join(directory, 'connection.json');
  if (!existsSync(file)) throw new Error(`No stack is running in ${directory}. Start one with: writ up`);
  return validate(jsonFile(Connection), file);
}

/** An access token from a local stack's development issuer, good for 8 hours. */
export function developmentToken(
  { issuer }: Pick<Connection, 'issuer'>,
  identity: DevelopmentIdentity,
): Promise<string> {
  const now = Math.floor(Date.now() / SECOND);
  const claims = {
    iss: issuer.url,
    aud: 'writ',
    client_id: identity.client ?? CLI_CLIENT,
    azp: identity.client ?? CLI_CLIENT,
    sub: identity.user,
    tenant: identity.tenant,
    roles: identity.roles ?? [],
    sid: identity.session ?? randomUUID(),
    amr: identity.mfa ? ['pwd', 'mfa'] : ['pwd'],
    auth_time: now,
    iat: now,
    exp: now + (8 * HOUR) / SECOND,
  };
  return signAccessToken(claims, validate(jsonFile(NamedJwk), issuer.keyFile));
}
