import { Injectable } from '@nestjs/common';
import { Batcher, groupBy } from '#async';
import { AuthorityLog, AuthorityView } from '#authority-log';
import { HOUR, MINUTE, PRINT_READERS, SECOND, toTime, type PrintRecord } from '#contracts';
import { Keyring, encryptToWorkload, Secret } from '#crypto';
import { Database } from '#database';
import { Lifecycle, Log } from '#service';
import { StoredCredentials } from './stored-credentials.js';

const FULL_PASS = 10 * MINUTE;
const BATCH = 100;
/** How long a withdrawal outlives late duplicates of its prints. One that comes even later is withdrawn by a full pass. */
const WITHDRAWAL_LIFE = HOUR;

type Change = Omit<PrintRecord, 'at'>;

/**
 * Keeps the authority log's prints equal to what is stored: one record for each credential and each key of the
 * services that read them. Every replica does, and a duplicate changes nothing.
 */
@Injectable()
export class PrintPublisher {
  readonly #batchers = new Map<string, Batcher<void>>();
  /** The tenants whose prints may be behind. */
  readonly #due = new Set<string>();
  #lastPass = { readers: '', at: -Infinity };

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly authority: AuthorityLog,
    private readonly stored: StoredCredentials,
    private readonly keyring: Keyring,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    lifecycle.beforeStart(() => this.#pass());
    lifecycle.every(SECOND, () => this.#pass());
  }

  /** When this resolves, every service that catches up looks for what the tenant has stored now. If not, it is tried again. */
  async publish(tenant: string): Promise<void> {
    const batcher = this.#batchers.get(tenant) ?? new Batcher<void>(() => this.#synchronize(tenant));
    this.#batchers.set(tenant, batcher);
    this.#due.delete(tenant);
    await batcher.add().catch((error: unknown) => {
      this.#due.add(tenant);
      throw error;
    });
  }

  get #readers() {
    return this.keyring.jwks.keys.filter(
      ({ use, service }) => use === 'sig' && PRINT_READERS.includes(service),
    );
  }

  /** Compares every tenant at start, after a key rotation, and now and then for what a crash or a restore left undone. */
  async #pass(): Promise<void> {
    const readers = JSON.stringify(this.#readers);
    if (readers !== this.#lastPass.readers || performance.now() - this.#lastPass.at > FULL_PASS) {
      const published = this.view.prints.tenants;
      const stored = await this.stored.sources();
      const sources = groupBy(stored, ({ tenant }) => tenant);
      for (const tenant of new Set([...published, ...sources.keys()])) {
        const wanted = (sources.get(tenant) ?? []).map(({ source }) => source);
        const { missing, needless } = this.#compare(this.view.prints.of(tenant), wanted);
        if (missing.length + needless.length > 0) this.#due.add(tenant);
      }
      this.#lastPass = { readers, at: performance.now() };
    }
    for (const tenant of [...this.#due]) await this.publish(tenant).catch(this.log.retrying);
  }

  #compare(published: PrintRecord[], sources: string[]) {
    const [known, wanted] = [new Set(published.map(({ id }) => id)), new Set(sources)];
    const live = this.#readers.filter(({ retiredAt }) => retiredAt === undefined);
    const retired = this.#readers.flatMap(({ kid, retiredAt }) => (retiredAt === undefined ? [] : kid));
    return {
      missing: sources
        .map((source) => ({ source, keys: live.filter(({ kid }) => !known.has(`${source}/${kid}`)) }))
        .filter(({ keys }) => keys.length > 0),
      needless: published.filter(({ source, reader }) => !wanted.has(source) || retired.includes(reader)),
    };
  }

  async #synchronize(tenant: string): Promise<void> {
    await this.view.catchUp();
    // The log is read first, so that a credential which another replica has just stored does not look erased.
    const published = this.view.prints.of(tenant);
    const stored = new Map((await this.stored.sources(tenant)).map((each) => [each.source, each]));
    const { missing, needless } = this.#compare(published, [...stored.keys()]);
    const next = (source: string, reader: string): Change => {
      const id = `${source}/${reader}`;
      return {
        kind: 'prints',
        tenant,
        id,
        version: this.view.prints.versionOf(tenant, id) + 1,
        source,
        reader,
      };
    };

    const changes: Change[] = [];
    for (const { source, keys } of missing) {
      const credential = stored.get(source);
      const text = new Secret(JSON.stringify(credential && (await this.stored.sought(credential))));
      for (const { kid, x } of keys) {
        const sealed = await encryptToWorkload(text, { kty: 'OKP', crv: 'Ed25519', x });
        changes.push({ ...next(source, kid), sealed });
      }
    }
    const forgetAt = toTime(Date.now() + WITHDRAWAL_LIFE);
    for (const { source, reader } of needless) changes.push({ ...next(source, reader), forgetAt });

    for (let start = 0; start < changes.length; start += BATCH) {
      await this.database.transaction(async (tx) => {
        for (const change of changes.slice(start, start + BATCH)) await this.authority.append(tx, change);
      });
    }
  }
}
