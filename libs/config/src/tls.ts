import { isIP, Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { InvalidInput, messageOf } from '#contracts';

// Writ's own connections use verified TLS, except on loopback and where a setting turns it off.

export const isLoopbackAddress = (address = ''): boolean =>
  isIP(address) !== 0 && ipaddr.process(address).range() === 'loopback';

/** `localhost` is the only name that counts, since any other may resolve elsewhere later. */
export const isLoopbackHost = (host: string): boolean =>
  host.toLowerCase() === 'localhost' || isLoopbackAddress(host.replace(/^\[|\]$/g, ''));

/** Whether what is sent to this HTTP address crosses a network in clear. */
export function isExposed(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol !== 'https:' && !isLoopbackHost(hostname);
}

/** A socket that fails before its first byte if it has reached anything but loopback. */
export function loopbackSocket(): Socket {
  const socket = new Socket();
  return socket.once('connect', () => {
    if (!isLoopbackAddress(socket.remoteAddress))
      socket.destroy(new Error(`${String(socket.remoteAddress)} is not on loopback, so it needs TLS`));
  });
}

/** The settings with which `pg` reaches Writ's database. Left to itself, it asks for no TLS. */
export function postgresSettings(
  connectionString: string,
  { PGHOST, PGSSLMODE }: NodeJS.ProcessEnv = process.env,
): { connectionString: string; stream?: () => Socket } {
  const url = new URL(connectionString);
  const given = Object.fromEntries(url.searchParams);
  const host = [given.host, decodeURIComponent(url.hostname), PGHOST].find(Boolean) ?? 'localhost';
  const isChosen = Boolean(given.sslmode) || PGSSLMODE === 'disable' || PGSSLMODE === 'no-verify';
  if (isChosen || host.startsWith('/')) return { connectionString };
  if (isLoopbackHost(host)) return { connectionString, stream: loopbackSocket };
  url.searchParams.set('sslmode', 'verify-full');
  return { connectionString: url.href };
}

/** Throws a failure to connect to Writ's database again, with what to do if TLS was the cause. */
export function explainPostgresTls(error: unknown): never {
  if (!/SSL|certificate/.test(messageOf(error))) throw error;
  throw new Error(
    `${messageOf(error)}. The database needs verified TLS. In WRIT_DATABASE_URL, name a private authority with sslrootcert=FILE, or turn TLS off with sslmode=disable.`,
  );
}

/** Whoever can alter the issuer's answers in transit can sign anyone in, so it needs TLS. @throws InvalidInput */
export function refuseExposedIssuer(environment: {
  WRIT_OIDC_ISSUER: string;
  WRIT_OIDC_JWKS_URL?: string | undefined;
  WRIT_CONSOLE_TOKEN_ORIGINS?: string[] | undefined;
  WRIT_OIDC_TLS: boolean;
}): void {
  const names = ['WRIT_OIDC_ISSUER', 'WRIT_OIDC_JWKS_URL', 'WRIT_CONSOLE_TOKEN_ORIGINS'] as const;
  const exposed = names.filter((name) => [environment[name] ?? []].flat().some(isExposed));
  if (environment.WRIT_OIDC_TLS && exposed.length > 0) {
    throw new InvalidInput(
      `${exposed.join(', ')}: must be https, unless it is on loopback. To go without TLS, set WRIT_OIDC_TLS=false`,
    );
  }
}
