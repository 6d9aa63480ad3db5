import { setTimeout } from 'node:timers/promises';
import { Batcher, within } from '#async';
import { SECOND } from '#contracts';
import { Keyring } from '#crypto';
import { Http } from '../transport/http.js';

const REFETCH_INTERVAL = 2 * SECOND;
/** How long a key's retirement can go unnoticed. */
const MAX_AGE = 5 * SECOND;

/** The services' public keys, as Writ publishes them. */
export class ServiceKeys {
  readonly #http: Http;
  #keyring: Keyring | undefined;
  #nextRefetch = 0;
  #check = { due: 0, done: Promise.resolve() };
  readonly #fetches = new Batcher<void, Keyring>(() => this.#fetch());

  constructor(url: string) {
    this.#http = new Http(url);
  }

  /**
   * A keyring that knows these key ids, or else one fetched after this call began. Fetches are rate limited, and
   * this waits for the next one. Otherwise forged events could use up the limit, and get a real new key refused.
   */
  async covering(kids: string[]): Promise<Keyring> {
    const known = this.#keyring;
    if (!known || !kids.every((kid) => known.knows(kid))) return this.#fetches.add();
    if (performance.now() >= this.#check.due)
      this.#check = { due: performance.now() + MAX_AGE, done: this.#recheck() };
    await this.#check.done;
    return this.#keyring ?? known;
  }

  /** While Writ is out of reach, the keys that are known go on serving. */
  async #recheck(): Promise<void> {
    await within(SECOND, this.#fetches.add(), () => new Error('late')).catch(() => undefined);
  }

  async #fetch(): Promise<Keyring> {
    if (this.#keyring) {
      await setTimeout(Math.max(0, this.#nextRefetch - performance.now()));
      this.#nextRefetch = performance.now() + REFETCH_INTERVAL;
    }
    const jwks = await this.#http.call('GET /.well-known/jwks.json');
    this.#check.due = performance.now() + MAX_AGE;
    return (this.#keyring = new Keyring(jwks));
  }
}
