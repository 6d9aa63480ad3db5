import { Global, Inject, Injectable, Module } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { groupBy } from '#async';
import { leakOf, parseOwnJson, Problem, Sought, type Grant, type Leak, type PrintRecord } from '#contracts';
import { digestJson, keysIn, decryptAsWorkload, type SigningJwk } from '#crypto';
import { Database } from '#database';
import { Detector } from '#egress';
import { ENVIRONMENT, Events, type ServiceEnvironment } from '#service';
import { AuthorityView } from './authority-view.js';

/**
 * Finds a tenant's stored credentials in its workloads' requests, by the prints (digests) that `credentials` has
 * encrypted to this service's key.
 */
@Injectable()
export class LeakScreen {
  /**
   * Keeps keys that the key file no longer has, so that screening goes on after a rotation until the prints are
   * encrypted to the new key.
   */
  readonly #keys = new Map<string, SigningJwk>();
  readonly #opened = new WeakMap<PrintRecord, Sought>();
  readonly #detectors = new LRUCache<PrintRecord[], Promise<Detector>>({
    max: 500,
    memoMethod: (records) => this.#build(records),
  });

  constructor(
    private readonly view: AuthorityView,
    private readonly database: Database,
    private readonly events: Events,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
  ) {
    this.#noteKeys();
    view.screen = async (grant, request) => {
      const leak = await this.report(grant, request);
      if (leak) throw new Problem('credential_in_content', leak.reason.message);
    };
  }

  /** Catch up first. @throws Problem while a credential's prints are encrypted only to keys that this replica lacks */
  detectorOf(tenant: string): Promise<Detector> {
    const records = this.view.prints.of(tenant);
    return this.#detectors.memo(records).catch((error: unknown) => {
      this.#detectors.delete(records);
      throw error;
    });
  }

  /** Searches a request that leaves no audit record, and raises the alert itself if it finds a credential. */
  async report(grant: Grant, request: { id: string; data?: unknown }): Promise<Leak | undefined> {
    const { tenant, principal, actor, task } = grant;
    // The names of a request's own fields are Writ's words, which a short secret may happen to be.
    const said = [request.id, ...Object.values<unknown>({ ...(request.data ?? {}) })];
    const label = await (await this.detectorOf(tenant)).find(Buffer.from(JSON.stringify(said)));
    if (label === undefined) return undefined;
    const leak = leakOf('the request', label);
    const id = `leak/${digestJson([grant.id, request.id, label])}`;
    await this.database.transaction((tx) =>
      tx.emit(this.events.alert(tenant, id, { principal, actor, task, reason: leak.alert })),
    );
    return leak;
  }

  async #build(records: PrintRecord[]): Promise<Detector> {
    this.#noteKeys();
    const sought: Sought[] = [];
    for (const copies of groupBy(records, ({ source }) => source).values())
      sought.push(await this.#open(copies));
    return new Detector(sought);
  }

  async #open(copies: PrintRecord[]): Promise<Sought> {
    for (const record of copies) {
      const key = this.#keys.get(record.reader);
      if (!key || record.sealed === undefined) continue;
      const sought =
        this.#opened.get(record) ??
        Sought.parse(parseOwnJson((await decryptAsWorkload(record.sealed, key)).reveal()));
      this.#opened.set(record, sought);
      return sought;
    }
    throw new Problem(
      'unavailable',
      "The credentials service has not yet encrypted its prints to this service's new key. Try again.",
    );
  }

  #noteKeys(): void {
    for (const key of keysIn(this.environment.WRIT_SIGNING_KEY_FILE.readOrLast()))
      this.#keys.set(key.kid, key);
  }
}

/** For the services in `PRINT_READERS`. With it, `receive` refuses a request that holds a stored credential. */
@Global()
@Module({ providers: [LeakScreen], exports: [LeakScreen] })
export class LeakScreenModule {}
