import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Sought } from '#contracts';
import { Database } from '#database';
import { printsOf } from '#egress';
import { TokenStore } from '../oauth/connections/token-store.js';
import { MintedTokens } from '../oauth/minted/minted-tokens.js';
import { SecretsService } from '../secrets/secrets.service.js';
import { secretParts } from './secret-parts.js';

export interface Stored {
  tenant: string;
  kind: 'secret' | 'connection' | 'minted';
  id: string;
  /** Names one value. It has a time in it, because a restored database uses its version numbers again. */
  source: string;
}

const SOURCES = `
  SELECT tenant, kind, id, concat_ws('/', kind, id, version, extract(epoch FROM at)) AS source FROM (
    SELECT tenant, 'secret' AS kind, name AS id, version, set_at AS at FROM credentials.secrets
    UNION ALL
    SELECT tenant, 'connection', id::text, generation, renew_at
    FROM credentials.connections JOIN credentials.connection_tokens USING (id)
    UNION ALL
    SELECT tenant, 'minted', id, generation, renew_at FROM credentials.minted_tokens WHERE is_sought AND generation > 0) AS stored`;

/** SQL for `stampOf` the sources of the tenant `$1`. */
export const STAMP_OF_SOURCES = `
  SELECT encode(sha256(convert_to(coalesce(string_agg(source, ' ' ORDER BY source), ''), 'UTF8')), 'hex')
  FROM (${SOURCES} WHERE tenant = $1) AS sources`;

export const stampOf = (sources: Stored[]): string =>
  hash('sha256', sources.map(({ source }) => source).join(' '));

/** The secrets and tokens that no workload's request may hold. */
@Injectable()
export class StoredCredentials {
  readonly #sought = new LRUCache<string, Sought>({ max: 50_000 });

  constructor(
    private readonly database: Database,
    private readonly secrets: SecretsService,
    private readonly tokens: TokenStore,
    private readonly minted: MintedTokens,
  ) {}

  /** Of one tenant, or of all. It is cheap, since it reads no value. */
  sources(tenant?: string): Promise<Stored[]> {
    return tenant === undefined
      ? this.database.query(SOURCES)
      : this.database.query(`${SOURCES} WHERE tenant = $1 ORDER BY source`, [tenant]);
  }

  /** A value that is gone or damaged has no prints. It rejects while the master key is out of reach. */
  async sought({ tenant, kind, id, source }: Stored): Promise<Sought> {
    const key = `${tenant} ${source}`;
    const sought =
      this.#sought.get(key) ??
      (kind === 'secret'
        ? { label: `the secret ${id}`, prints: (await this.#partsOf(tenant, id)).flatMap(printsOf) }
        : { label: 'a stored OAuth token', prints: (await this.#tokensOf(kind, id)).flatMap(printsOf) });
    this.#sought.set(key, sought);
    return sought;
  }

  async #partsOf(tenant: string, name: string): Promise<Buffer[]> {
    const row = await this.secrets.find(tenant, name);
    const value = row && (await this.secrets.read(row));
    return value ? secretParts(value.reveal()) : [];
  }

  async #tokensOf(kind: 'connection' | 'minted', id: string): Promise<Buffer[]> {
    const texts = await (kind === 'minted' ? this.minted : this.tokens).textsOf(id);
    return texts.reveal().map((token) => Buffer.from(token));
  }
}
