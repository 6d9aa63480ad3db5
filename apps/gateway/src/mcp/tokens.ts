import { z } from 'zod';
import { LiveFile } from '#config';
import { parseOwnJson, toTime, type McpToken } from '#contracts';
import { importMasterKey, keysIn, PrivateJwk, encrypt, Secret, decrypt, type MasterFile } from '#crypto';

const HeldGrant = z.object({ id: z.string(), key: PrivateJwk });
export type HeldGrant = z.infer<typeof HeldGrant>;

const Claims = z.object({ grant: HeldGrant, until: z.number() });

type Use = 'access' | 'refresh';

/**
 * A token is a grant's key, encrypted and bound to its use (access or refresh) and this server's URL. So any replica
 * can act on it, none stores it, and whoever holds it cannot sign with it anywhere else.
 */
export class Tokens {
  constructor(
    private readonly source: MasterFile | LiveFile<MasterFile>,
    readonly resource: string,
  ) {}

  async issue(grant: HeldGrant, grantExpiresAt: string, lifetime: number, now: number): Promise<McpToken> {
    const grantEnd = Date.parse(grantExpiresAt);
    const until = Math.min(now + lifetime, grantEnd);
    return {
      resource: this.resource,
      token: await this.#encrypt('access', { grant, until }),
      expiresAt: toTime(until),
      refreshToken: await this.#encrypt('refresh', { grant, until: grantEnd }),
      grant: { id: grant.id, expiresAt: grantExpiresAt },
    };
  }

  /** Undefined unless the token decrypts under one of the file's keys, is for this use and URL, and has not expired. */
  async open(use: Use, token: string, now: number): Promise<HeldGrant | undefined> {
    const tries = keysIn(this.#file).map((key) => decrypt(token, importMasterKey(key), this.#context(use)));
    const opened = await Promise.any(tries).catch(() => undefined);
    const claims = opened && Claims.parse(parseOwnJson(opened.reveal()));
    return claims && now < claims.until ? claims.grant : undefined;
  }

  #encrypt(use: Use, claims: z.infer<typeof Claims>): Promise<string> {
    return encrypt(new Secret(JSON.stringify(claims)), importMasterKey(this.#file), this.#context(use));
  }

  get #file(): MasterFile {
    return this.source instanceof LiveFile ? this.source.readOrLast() : this.source;
  }

  #context(use: Use): string {
    return `mcp ${use} ${this.resource}`;
  }
}
