import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { InvalidInput, MINUTE, Problem, SECOND } from '#contracts';
import { headingOf, joinStored, encrypt, splitStored, decrypt, type NamedKey, type Secret } from '#crypto';
import { ENVIRONMENT, reportKeys, type Log } from '#service';
import type { CredentialsEnvironment } from '../config.js';
import { FileSource } from './file-source.js';
import { missingKey, type KeySource } from './key-source.js';
import { TransitSource } from './transit-source.js';

export type Encrypt = (secret: Secret<string>, context: string) => Promise<string>;

/** For a `catch`. Logs a value that can never be decrypted, and rethrows an outage of the master key, which may pass. */
export const ifDamaged =
  (log: Log, message: string, fields: object) =>
  (error: unknown): undefined => {
    if (error instanceof Problem) throw error;
    log.error(message, error, fields);
    return undefined;
  };

function transitOf(environment: CredentialsEnvironment): TransitSource | undefined {
  const { WRIT_TRANSIT_URL: url, WRIT_TRANSIT_TOKEN_FILE: tokenFile, WRIT_TRANSIT_KEY: key } = environment;
  if (!url && !tokenFile) return undefined;
  if (!url || !tokenFile) throw new InvalidInput('WRIT_TRANSIT_URL and WRIT_TRANSIT_TOKEN_FILE go together');
  const cacheTime = environment.WRIT_TRANSIT_CACHE_SECONDS * SECOND;
  return new TransitSource({ url, tokenFile, key, cacheTime });
}

/**
 * Encrypts all that this service keeps. It may call a key service, so never use it inside a transaction.
 * While that service is away, or this replica lacks a value's key, calls reject with the Problem `unavailable`.
 */
@Injectable()
export class MasterKey {
  readonly #sources: KeySource[];
  readonly #active: KeySource;
  /** By context and stored text. An entry counts only while its source still gives the same key. */
  readonly #opened = new LRUCache<string, { key: NamedKey; secret: Secret<string> }>({
    max: 1000,
    ttl: MINUTE,
    ttlAutopurge: true,
  });

  constructor(@Inject(ENVIRONMENT) environment: CredentialsEnvironment) {
    const { WRIT_MASTER_KEY_FILE: keys, WRIT_MASTER_KEY_SOURCE: choice } = environment;
    const [file, transit] = [keys && new FileSource(keys), transitOf(environment)];
    if (file && transit && !choice)
      throw new InvalidInput('WRIT_MASTER_KEY_SOURCE: must say whether file or transit encrypts');
    const active = choice ? { file, transit }[choice] : (file ?? transit);
    if (!active)
      throw new InvalidInput(
        `${choice === 'transit' ? 'WRIT_TRANSIT_URL' : 'WRIT_MASTER_KEY_FILE'}: is required`,
      );
    this.#active = active;
    this.#sources = [file, transit].filter((source) => source !== undefined);
    reportKeys('decrypt', () => file?.kids ?? []);
  }

  /**
   * Keep the result in a text column named `encrypted`, where rotation finds it. It opens only for the same context.
   * Rotation changes that text at any time, so do not compare it to learn whether a row has changed.
   */
  async encrypt(secret: Secret<string>, context: string): Promise<string> {
    return (await this.encrypter())(secret, context);
  }

  /** Fetches the key ahead, for a value that cannot be obtained twice. The function returned needs no key service. */
  async encrypter(): Promise<Encrypt> {
    const { name, key } = await this.#active.current();
    return async (secret, context) => joinStored(name, await encrypt(secret, key, context));
  }

  async decrypt(encrypted: string, context: string): Promise<Secret<string>> {
    const { keyName, jwe } = splitStored(encrypted);
    const { kid } = headingOf(jwe);
    const source = this.#sources.find((each) => each.holds(keyName));
    if (!source) throw missingKey(keyName);
    const key = await source.open(keyName, kid);
    const name = JSON.stringify([context, encrypted]);
    const known = this.#opened.get(name);
    if (known?.key.key.equals(key.key)) return known.secret;
    const secret = await decrypt(jwe, key, context);
    this.#opened.set(name, { key, secret });
    return secret;
  }

  /** The same secret for the same context, under the current key. */
  async rewrap(encrypted: string): Promise<string> {
    const { context } = headingOf(splitStored(encrypted).jwe);
    return this.encrypt(await this.decrypt(encrypted, context), context);
  }

  async currentName(): Promise<string> {
    return (await this.#active.current()).name;
  }

  /** Whether values under this key can and should move to the current one. */
  isOutdated(name: string, current: string): boolean {
    const source = this.#sources.find((each) => each.holds(name));
    return source !== undefined && (source !== this.#active || source.isSuperseded(name, current));
  }

  /** Rejects unless every source can be used. */
  async check(): Promise<void> {
    await Promise.all(this.#sources.map((source) => source.current()));
  }
}
