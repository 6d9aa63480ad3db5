import { hash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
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
import { Pace } from './pace.js';
import { holdsPrints, PrintRecords, readPrints } from './print-records.js';
import { Progress } from './progress.js';
import { holdsChange, readChange } from './read-change.js';

const CATCH_UP_LIMIT = 5 * SECOND;
/** A fetch that brings this many records has probably left more behind. */
const BACKLOG = 100;
const NO_AUTHORITY = new Authority();

const behind = (): Problem =>
  new Problem('unavailable', 'The authority log cannot be reached, so nothing is decided. Try again.');

export interface Logged {
  change: AuthorityChange;
  position: number;
}

/** The change is left out unless the record holds one that counts. */
type Watcher = (record: BusRecord, change: AuthorityChange | undefined) => void;

/** This process's copy of the authority log, rebuilt at start and kept in memory. */
@Injectable()
export class AuthorityView {
  readonly topic: string;
  readonly prints = new PrintRecords();
  /** Refuses a workload's request that holds a stored credential. `LeakScreen` sets it. */
  screen: ((grant: Grant, request: { id: string; data?: unknown }) => Promise<void>) | undefined;
  readonly #tenants = new Map<string, Authority>();
  readonly #grants = new Map<string, Grant>();
  readonly #listeners: ((logged: Logged) => void)[] = [];
  readonly #watchers: Watcher[] = [];
  readonly #pace = new Pace();
  /** By the partitions that they mark, so that one without a leader holds up only its own tenants. */
  readonly #catchingUp = new LRUCache<string, Batcher<null, number>>({ max: 1000 });
  #partitions: Progress[] = [];

  constructor(
    @Inject(BUS) private readonly bus: Bus,
    private readonly keyring: Keyring,
    private readonly log: Log,
    topics: Topics,
    lifecycle: Lifecycle,
  ) {
    this.topic = topics.shared('authority');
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

  /** Finds a grant in any tenant, because a workload's signature names only its grant. */
  grant(id: string): Grant | undefined {
    return this.#grants.get(id);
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
    return hash('sha256', tenant, 'buffer').readUInt32BE() % this.#partitions.length;
  }

  /** Hears of each new change as it is applied, and of all the retained ones at start. */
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
      return records.length < BACKLOG ? this.#pace.rest() : Promise.resolve();
    };
    await retryForever(
      () => this.bus.subscribe({ topic: this.topic, from: 'start' }, apply),
      this.log.retrying,
    );
    await retryForever(() => this.catchUp(), this.log.retrying);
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
    const change = this.#take(record);
    for (const watcher of this.#watchers) watcher(record, change);
    this.#partitions[record.partition]?.advance(record.offset, Boolean(record.value?.length));
  }

  #take(record: BusRecord): AuthorityChange | undefined {
    const read = record.value?.length ? orInvalid(() => this.#read(record)) : undefined;
    if (!(read instanceof InvalidInput)) return read;
    this.log.warn('ignored a forged record in the authority log', {
      offset: record.offset,
      why: read.message,
    });
    return undefined;
  }

  #read(record: BusRecord): AuthorityChange | undefined {
    if (holdsPrints(record)) {
      this.prints.apply(readPrints(record, this.keyring));
      return undefined;
    }
    const { change } = readChange(record, this.keyring);
    if (this.partitionOf(change.tenant) !== record.partition) return undefined;
    this.#accept({ change, position: record.offset });
    return change;
  }

  #accept(logged: Logged): void {
    const { change } = logged;
    const authority = this.#tenants.get(change.tenant) ?? new Authority();
    this.#tenants.set(change.tenant, authority);
    if (!authority.apply(change)) return;
    if (change.kind === 'grant') this.#grants.set(change.id, change.body);
    for (const listener of this.#listeners) listener(logged);
  }

  #forget(): void {
    this.prints.forget(Date.now());
    for (const authority of this.#tenants.values()) {
      for (const { kind, id } of authority.forget(Date.now())) if (kind === 'grant') this.#grants.delete(id);
    }
  }
}
