import { Inject, Injectable } from '@nestjs/common';
import type { Bus, BusRecord } from '#bus';
import { AUTHORITY_OWNERS, HOUR, SECOND, type AuthorityChange } from '#contracts';
import { Signer } from '#crypto';
import { Database, migration, type Migration } from '#database';
import { BUS, Lifecycle, Log } from '#service';
import { entityOf, keyOf } from './authority-log.js';
import { AuthorityView } from './authority-view.js';

const BATCH = 200;
const NEW_GRANT_KEY = /^[^/]*\/grant\/[^/]*\/1$/;
const IS_CURRENT = '(forget_at IS NULL OR forget_at > now())';

export const authorityCopiesMigration = (schema: string): Migration =>
  migration(
    'AuthorityCopies1798000009000',
    `CREATE TABLE ${schema}.authority_copies (
       entity text PRIMARY KEY,
       version integer NOT NULL,
       forget_at timestamptz,
       value bytea NOT NULL,
       signature text NOT NULL,
       partition integer NOT NULL,
       "offset" double precision NOT NULL,
       at double precision NOT NULL
     );`,
  );

type Copy = Omit<BusRecord, 'topic'> & { entity: string; version: number };

/**
 * Every service can write to the authority log, and compaction lets any record erase an earlier one with the same key.
 * So a service keeps the newest signed record of each entity that it owns, and publishes it again when something else
 * takes its key. Compaction waits 10 minutes, so the log is never without it while its owner runs. Dispatch keeps every
 * owner's records, so that its view never goes back, even while an owner is down.
 */
@Injectable()
export class AuthorityCopies {
  readonly #table: string;
  /** By entity, the newest records that the table may lack. */
  readonly #unsaved = new Map<string, { record: BusRecord; change: AuthorityChange }>();
  /** The keys of this service whose latest record is not the one that belongs there. */
  readonly #displaced = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    private readonly log: Log,
    @Inject(BUS) private readonly bus: Bus,
    lifecycle: Lifecycle,
  ) {
    this.#table = `${database.schema}.authority_copies`;
    view.onRecord((record, change) => this.#watch(record, change));
    lifecycle.beforeStart(() => this.#recall());
    lifecycle.every(SECOND, async () => (await this.#save()) || this.#publishAgain());
    lifecycle.every(HOUR, () => database.query(`DELETE FROM ${this.#table} WHERE NOT ${IS_CURRENT}`));
    lifecycle.drainWith(() => this.#save().catch(log.retrying));
  }

  #owns(key: string): boolean {
    const owners: Partial<Record<string, string>> = AUTHORITY_OWNERS;
    return owners[key.split('/')[1] ?? ''] === this.database.schema;
  }

  #watch(record: BusRecord, change: AuthorityChange | undefined): void {
    const { key = '', partition } = record;
    const mayHaveCopy = !NEW_GRANT_KEY.test(key) && this.#owns(key);
    if (mayHaveCopy && this.view.partitionOf(key.split('/')[0] ?? '') === partition) {
      if (change && keyOf(entityOf(change), change.version) === key) this.#displaced.delete(key);
      else this.#displaced.add(key);
    }
    // Most records are new grants, and the loss of one only stops its task.
    if (!change || (change.kind === 'grant' && change.version === 1)) return;
    const entity = entityOf(change);
    const isKept = this.#owns(entity) || this.database.schema === 'dispatch';
    if (isKept && change.version > (this.#unsaved.get(entity)?.change.version ?? 0))
      this.#unsaved.set(entity, { record, change });
  }

  /** The view has just read the whole log. It is given the copies that are newer than what it found. */
  async #recall(): Promise<void> {
    const known = await this.database.query<Pick<Copy, 'entity' | 'version'>>(
      `SELECT entity, version FROM ${this.#table} WHERE ${IS_CURRENT}`,
    );
    const missing: string[] = [];
    for (const { entity, version } of known) {
      const logged = this.#unsaved.get(entity)?.change.version ?? 0;
      if (logged <= version) this.#unsaved.delete(entity);
      if (logged < version) missing.push(entity);
    }
    while (missing.length > 0) {
      for (const copy of await this.#load(missing.splice(0, BATCH))) {
        const key = keyOf(copy.entity, copy.version);
        this.log.warn('the authority log has lost a record', { key });
        if (this.view.recall(copy) && this.#owns(key)) this.#displaced.add(key);
      }
    }
  }

  #load(entities: string[]): Promise<Copy[]> {
    return this.database.query(`SELECT * FROM ${this.#table} WHERE entity = ANY($1) AND ${IS_CURRENT}`, [
      entities,
    ]);
  }

  /** @returns whether more are waiting */
  async #save(): Promise<boolean> {
    // In one order, so that two replicas cannot deadlock.
    const batch = [...this.#unsaved].slice(0, BATCH).sort(([a], [b]) => (a < b ? -1 : 1));
    if (batch.length === 0) return false;
    const rows = batch.map(([entity, { record, change }]) => ({
      ...record,
      entity,
      version: change.version,
      forget_at: change.forgetAt,
      value: `\\x${record.value?.toString('hex') ?? ''}`,
      key: undefined,
    }));
    await this.database.query(
      `INSERT INTO ${this.#table} AS kept SELECT * FROM json_populate_recordset(NULL::${this.#table}, $1)
       ON CONFLICT (entity) DO UPDATE SET (version, forget_at, value, signature, partition, "offset", at) =
         (excluded.version, excluded.forget_at, excluded.value, excluded.signature, excluded.partition, excluded."offset", excluded.at)
       WHERE kept.version < excluded.version OR kept.forget_at <= now()`,
      [JSON.stringify(rows)],
    );
    for (const [entity, saved] of batch)
      if (this.#unsaved.get(entity) === saved) this.#unsaved.delete(entity);
    return batch.length === BATCH;
  }

  /** A tombstone of the owner's own is for a superseded or forgotten record, so it matches no copy. */
  async #publishAgain(): Promise<boolean> {
    const entityIn = (key: string): string => key.slice(0, key.lastIndexOf('/'));
    const keys = [...this.#displaced].filter((key) => !this.#unsaved.has(entityIn(key))).slice(0, BATCH);
    if (keys.length === 0) return false;
    for (const key of keys) this.#displaced.delete(key);
    try {
      // Anyone can choose a key, and PostgreSQL refuses text with a NUL.
      for (const copy of await this.#load(keys.filter((key) => !key.includes('\0')).map(entityIn))) {
        const key = keyOf(copy.entity, copy.version);
        // The copy is verified first, or whoever can write to the database could have anything signed.
        if (!keys.includes(key) || !this.view.recall(copy)) continue;
        this.log.warn('published a record of the authority log again, as it was overwritten', { key });
        const value = String(copy.value);
        const signature = this.signer.signBytes(value);
        await this.bus.publish([
          { topic: this.view.topic, partition: copy.partition, key, value, signature },
        ]);
      }
    } catch (error) {
      for (const key of keys) this.#displaced.add(key);
      throw error;
    }
    return keys.length === BATCH;
  }
}
