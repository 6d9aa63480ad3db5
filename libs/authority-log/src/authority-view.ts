import { hash } from 'node:crypto';
import { Inject, Injectable, Optional } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Batcher, retryForever, within } from '#async';
import type { Bus, BusRecord } from '#bus';
import {
  HOUR,
  InvalidInput,
  orInvalid,
  Problem,
  SECOND,
  Topics,
  type AuthorityChange,
  type Grant,
} from '#contracts';
import { Keyring } from '#crypto';
import { Authority } from '#domain';
import { BUS, Lifecycle, Log } from '#service';
import { LoggedGrants } from './grants/logged-grants.js';
import { holdsGrant, type Claim } from './grants/skim.js';
import { LOG_NEEDS, type LogNeeds } from './needs.js';
import { Pace } from './pace.js';
import { holdsPrints, PrintRecords, readPrints } from './print-records.js';
import { Progress } from './progress.js';
import { holdsChange, readChange } from './read-change.js';

const CATCH_UP_LIMIT = 5 * SECOND;
/** A fetch that brings this many records has probably left more behind. */
const BACKLOG = 100;
const NO_AUTHORITY = new Authority();

const tenantHashes = new LRUCache<string, number>({
  max: 10_000,
  memoMethod: (tenant) => hash('sha256', tenant, 'buffer').readUInt32BE(),
});

const behind = (): Problem =>
  new Problem('unavailable', 'The authority log cannot be reached, so nothing is decided. Try again.');

export interface Logged {
  change: AuthorityChange;
  position: number;
}

/** The change is left out unless the record was verified, and holds one that counts. */
type Watcher = (record: BusRecord, change: AuthorityChange | undefined) => void;

/** This process's copy of the authority log, rebuilt at start and kept in memory. */
@Injectable()
export class AuthorityView {
  readonly topic: string;
  readonly prints = new PrintRecords();
  /** Refuses a workload's request that holds a stored credential. `LeakScreen` sets it. */
  screen: ((grant: Grant, request: { id: string; data?: unknown }) => Promise<void>) | undefined;
  readonly #tenants = new Map<string, Authority>();
  readonly #grants: LoggedGrants;
  readonly #listeners: ((logged: Logged) => void)[] = [];
  readonly #watchers: Watcher[] = [];
  readonly #pace: Pace;
  /** By the partitions that they mark, so that one without a leader holds up only its own tenants. */
  readonly #catchingUp = new LRUCache<string, Batcher<null, number>>({ max: 1000 });
  #partitions: Progress[] = [];
  #isLoaded = false;
  /** Undefined while the view passes over grants. It resolves once the view has those that it passed over. */
  #keepingGrants: Promise<void> | undefined;
  #hasPassedOver = false;

  constructor(
    @Inject(BUS) private readonly bus: Bus,
    private readonly keyring: Keyring,
    private readonly log: Log,
    topics: Topics,
    private readonly lifecycle: Lifecycle,
    @Optional() @Inject(LOG_NEEDS) { grants = true, promptness = true }: LogNeeds = {},
  ) {
    this.topic = topics.shared('authority');
    this.#pace = new Pace(!promptness);
    this.#grants = new LoggedGrants(keyring, (why) => this.#warnOfForgery(why));
    if (grants) this.#keepingGrants = Promise.resolve();
    lifecycle.beforeStart(() => this.#load());
    lifecycle.readyWhen(() => this.catchUp());
    lifecycle.every(HOUR, () => this.#forget());
  }

  /**
   * Resolves once the view holds every change that was acknowledged before this call, with the time, on the
   * monotonic clock, as of which that is so. Callers share the round trip.
   * @param tenants whose changes are needed. Left out, everyone's
   */
  catchUp(tenants?: string[]): Promise<number> {
    const marked = tenants?.map((tenant) => this.partitionOf(tenant)) ?? this.#partitions.keys();
    const partitions = [...new Set(marked)].sort();
    const batcher =
      this.#catchingUp.get(partitions.join()) ??
      new Batcher<null, number>(() => this.#pace.hurry(() => this.#catchUp(partitions)));
    this.#catchingUp.set(partitions.join(), batcher);
    return batcher.add(null);
  }

  /** Resolves once the view is at least as new as an earlier decision. It costs no round trip. */
  async reach(tenant: string, position: number): Promise<void> {
    const progress = this.#partitions[this.partitionOf(tenant)];
    if (progress && progress.offset >= position) return;
    if (!progress || !(await this.#pace.hurry(() => progress.reach(position, CATCH_UP_LIMIT))))
      throw behind();
  }

  of(tenant: string): Authority {
    return this.#tenants.get(tenant) ?? NO_AUTHORITY;
  }

  /**
   * Finds a grant in any tenant, because a workload's signature names only its grant.
   * @throws if its record may be genuine, but cannot be read. So does an `Authority` that is asked for it
   */
  grant(id: string): Grant | undefined {
    return this.#grants.get(id);
  }

  /** For a service that needs no grants at first. Resolves once its view has them, as any other does. */
  keepGrants(): Promise<void> {
    return (this.#keepingGrants ??= this.#hasPassedOver ? this.#readGrants() : Promise.resolve());
  }

  /** How far the tenant's partition has been read. It never goes back, even after compaction and a restart. */
  positionOf(tenant: string): number {
    return this.#partitions[this.partitionOf(tenant)]?.offset ?? -1;
  }

  /** The same state as `positionOf`, named by its last change. Other readers are nearly always that far already. */
  lastChangeOf(tenant: string): number {
    return this.#partitions[this.partitionOf(tenant)]?.lastChange ?? -1;
  }

  /** A tenant lives in one partition, so its changes have one order. */
  partitionOf(tenant: string): number {
    return tenantHashes.memo(tenant) % this.#partitions.length;
  }

  /** Hears once of each grant. At start that is only its record's claim, which `grant` may find to be forged. */
  onGrant(counter: (claim: Claim) => void): void {
    this.#grants.counters.push(counter);
  }

  /** Hears of each new change as it is applied, and at start of the retained ones, but for grants' first versions. */
  onChange(listener: (logged: Logged) => void): void {
    this.#listeners.push(listener);
  }

  /** Hears of every record, duplicates, forgeries and tombstones included. */
  onRecord(watcher: Watcher): void {
    this.#watchers.push(watcher);
  }

  /** Applies a record that was read from the log earlier, and returns whether it is a genuine change. */
  recall(record: Omit<BusRecord, 'topic'>): boolean {
    return this.#take({ ...record, topic: this.topic }) !== undefined;
  }

  /** Reads the log again from that time, for a service whose database was restored. */
  reread(since: number, handle: (changes: AuthorityChange[]) => Promise<unknown>): Promise<void> {
    return this.bus.read(this.topic, since, async (records) => {
      const changes = records.filter(holdsChange).flatMap((record) => {
        const read = orInvalid(() => readChange(record, this.keyring));
        return read instanceof InvalidInput ? [] : read.change;
      });
      if (changes.length > 0) await handle(changes);
    });
  }

  async #load(): Promise<void> {
    const count = await retryForever(() => this.bus.partitionCount(this.topic), this.log.retrying);
    this.#partitions = Array.from({ length: count }, () => new Progress());
    const apply = (records: BusRecord[]): Promise<void> => {
      this.keyring.follow();
      for (const record of records) this.#apply(record);
      return records.length < BACKLOG ? this.#pace.rest(records.some(holdsChange)) : Promise.resolve();
    };
    await retryForever(
      () => this.bus.subscribe({ topic: this.topic, from: 'start' }, apply),
      this.log.retrying,
    );
    await retryForever(() => this.catchUp(), this.log.retrying);
    this.#isLoaded = true;
  }

  /** The subscription takes the new ones meanwhile. Their order makes no difference. */
  async #readGrants(): Promise<void> {
    const { stopping } = this.lifecycle;
    const take = (records: BusRecord[]): Promise<void> => {
      for (const record of records) if (holdsGrant(record) && !this.#shelveUnread(record)) this.#take(record);
      return Promise.resolve();
    };
    const read = (): Promise<void> => this.bus.read(this.topic, 0, take, () => stopping.aborted);
    await retryForever(read, this.log.retrying, stopping);
    stopping.throwIfAborted();
  }

  /** A deposed leader can report a stale end of the log, but it cannot acknowledge a write. */
  async #catchUp(partitions: number[]): Promise<number> {
    const asOf = performance.now();
    const markers = partitions.map((partition) => ({
      topic: this.topic,
      partition,
      key: 'marker',
      value: '',
    }));
    const places = await within(CATCH_UP_LIMIT, this.bus.publish(markers), behind).catch((error: unknown) => {
      this.log.retrying(error);
      throw behind();
    });
    for (const partition of partitions) {
      const marker = places.find((place) => place.partition === partition);
      if (!marker || !(await this.#partitions[partition]?.reach(marker.offset, CATCH_UP_LIMIT)))
        throw behind();
    }
    return asOf;
  }

  /**
   * Throws for a change that is unreadable, or signed by a key that the keyring lacks. The view then goes no further,
   * so nothing is decided.
   */
  #apply(record: BusRecord): void {
    const change = this.#canWait(record) ? undefined : this.#take(record);
    for (const watcher of this.#watchers) watcher(record, change);
    this.#partitions[record.partition]?.advance(record.offset, Boolean(record.value?.length));
  }

  /** Whether the record is a grant that need not be read now. */
  #canWait(record: BusRecord): boolean {
    if (!holdsGrant(record)) return false;
    if (!this.#keepingGrants) return (this.#hasPassedOver = true);
    return !this.#isLoaded && this.#shelveUnread(record);
  }

  #shelveUnread(record: BusRecord): boolean {
    const isAtHome = (tenant: string): boolean =>
      this.#tenants.has(tenant) && this.partitionOf(tenant) === record.partition;
    return this.#grants.shelveUnread(record, isAtHome);
  }

  #take(record: BusRecord): AuthorityChange | undefined {
    const read = record.value?.length ? orInvalid(() => this.#read(record)) : undefined;
    if (!(read instanceof InvalidInput)) return read;
    this.#warnOfForgery(read, record.offset);
    return undefined;
  }

  #warnOfForgery({ message }: InvalidInput, offset?: number): void {
    this.log.warn('ignored a forged record in the authority log', { offset, why: message });
  }

  #read(record: BusRecord): AuthorityChange | undefined {
    if (holdsPrints(record)) {
      this.prints.apply(readPrints(record, this.keyring));
      return undefined;
    }
    const { change } = readChange(record, this.keyring);
    if (this.partitionOf(change.tenant) !== record.partition) return undefined;
    if (this.#accept(change, record))
      for (const listener of this.#listeners) listener({ change, position: record.offset });
    return change;
  }

  /** Returns false for a change that is a duplicate or is already superseded. */
  #accept(change: AuthorityChange, record: BusRecord): boolean {
    const { tenant } = change;
    const authority = this.#tenants.get(tenant) ?? new Authority((id) => this.#grants.shelvedIn(tenant, id));
    this.#tenants.set(tenant, authority);
    return change.kind === 'grant' ? this.#grants.accept(change, record, authority) : authority.apply(change);
  }

  async #forget(): Promise<void> {
    const now = Date.now();
    this.prints.forget(now);
    const forgotten = [...this.#tenants.values()].flatMap((authority) => authority.forget(now));
    await this.#grants.forget(forgotten, now);
  }
}
