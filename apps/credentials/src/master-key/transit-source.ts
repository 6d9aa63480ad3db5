import { createSecretKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Problem, SECOND } from '#contracts';
import { JWEUnopenable, type NamedKey } from '#crypto';
import type { KeySource } from './key-source.js';

export interface TransitSettings {
  url: string;
  key: string;
  tokenFile: string;
  cacheTime: number;
}

const TIME_LIMIT = 5 * SECOND;

const Unwrapped = z.object({ plaintext: z.base64().length(44) });
const Generated = Unwrapped.extend({ ciphertext: z.string().regex(/^vault:v\d+:\S+$/) });

const versionOf = (name: string): number => Number(/\/v(\d+)$/.exec(name)?.[1]);
const dataKey = (kid: string, plaintext: string): NamedKey => ({
  kid,
  key: createSecretKey(plaintext, 'base64'),
});

/** The engine failed, which says nothing about the value. */
const outage = (why: string): Problem =>
  new Problem('unavailable', `The master key's transit engine cannot be used: ${why}. Try again.`);

/**
 * A master key that never leaves a Vault-compatible transit engine. Values are encrypted with a data key, whose wrapped
 * form is their kid, so the engine sees no secret. Callers that want the same data key share one request.
 */
export class TransitSource implements KeySource {
  readonly #newest: LRUCache<'newest', NamedKey>;
  readonly #unwrapped: LRUCache<string, NamedKey>;

  constructor(private readonly settings: TransitSettings) {
    const cache = { ttl: settings.cacheTime, ttlAutopurge: true, ignoreFetchAbort: true };
    this.#newest = new LRUCache({
      ...cache,
      max: 1,
      fetchMethod: async () => {
        const { ciphertext, plaintext } = await this.#call('datakey/plaintext', { bits: 256 }, Generated);
        return dataKey(ciphertext, plaintext);
      },
    });
    this.#unwrapped = new LRUCache({
      ...cache,
      max: 10_000,
      fetchMethod: async (ciphertext) =>
        dataKey(ciphertext, (await this.#call('decrypt', { ciphertext }, Unwrapped)).plaintext),
    });
  }

  async current(): Promise<{ name: string; key: NamedKey }> {
    const key = await this.#newest.forceFetch('newest');
    return { name: `transit/${this.settings.key}/${key.kid.split(':')[1] ?? ''}`, key };
  }

  holds(name: string): boolean {
    return name.startsWith(`transit/${this.settings.key}/`);
  }

  open(_name: string, kid: string): Promise<NamedKey> {
    return this.#unwrapped.forceFetch(kid);
  }

  isSuperseded(name: string, current: string): boolean {
    return versionOf(name) < versionOf(current);
  }

  /** No error of a library is passed on, because it may quote the token or a key. */
  async #call<Data>(operation: string, body: object, schema: z.ZodType<Data>): Promise<Data> {
    const { url, key, tokenFile } = this.settings;
    // Read each time, since a Vault agent may have renewed it.
    const token = await readFile(tokenFile, 'utf8').catch(() => {
      throw outage('WRIT_TRANSIT_TOKEN_FILE cannot be read');
    });
    const response = await fetch(`${url}/${operation}/${key}`, {
      method: 'POST',
      headers: {
        'x-vault-token': token.trim(),
        'x-vault-request': 'true',
        'content-type': 'application/json',
      },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIME_LIMIT),
    }).catch((error: unknown) => {
      const { cause } = error as { cause?: { code?: string } };
      throw outage(`it does not answer (${cause?.code ?? 'no response'})`);
    });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.status === 400 && operation === 'decrypt')
      throw new JWEUnopenable('The transit engine refuses this data key. Its version may have been retired.');
    if (!response.ok) throw outage(`it answers ${response.status} to ${operation}`);
    const parsed = z.object({ data: schema }).safeParse(answer);
    if (!parsed.success) throw outage(`its answer to ${operation} cannot be read`);
    return parsed.data.data;
  }
}
