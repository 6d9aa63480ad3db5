import { Injectable } from '@nestjs/common';
import { LIMITS, MINUTE, toTime, type AuthorityChange, type PrintRecord } from '#contracts';
import { Signer } from '#crypto';
import { Database, migration, type Migration, type Transaction } from '#database';
import { Lifecycle } from '#service';
import { AuthorityView } from './authority-view.js';

type Unstamped<Change> = Change extends object ? Omit<Change, 'at'> : never;

const TOMBSTONE_BATCH = 1000;

/** For the services that append: the keys that they have written, and when each may go. */
export const authorityKeysMigration = (schema: string): Migration =>
  migration(
    'AuthorityKeys1798000000001',
    `CREATE TABLE ${schema}.authority_keys (
       entity text NOT NULL,
       version integer NOT NULL,
       tenant text NOT NULL,
       tombstone_at timestamptz,
       PRIMARY KEY (entity, version)
     );
     CREATE INDEX ON ${schema}.authority_keys (tombstone_at) WHERE tombstone_at IS NOT NULL;`,
  );

/** Keyed by entity alone, a late duplicate would survive compaction and undo a later change. */
const keyOf = (entity: string, version: number): string => `${entity}/${version}`;

/** The writing end of the authority log. */
@Injectable()
export class AuthorityLog {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(10 * MINUTE, () => this.#tombstone());
  }

  /** The transaction resolves only once the bus has acknowledged the change, even one that was appended before. */
  async append(tx: Transaction, change: Unstamped<AuthorityChange | PrintRecord>): Promise<void> {
    const { tenant, version } = change;
    const entity = `${tenant}/${change.kind}/${encodeURIComponent(change.id)}`;
    await tx.query(
      `WITH superseded AS (
         UPDATE ${this.database.schema}.authority_keys SET tombstone_at = least(tombstone_at, now() + $5 * interval '1 ms')
         WHERE entity = $1 AND version = $2 - 1
       )
       INSERT INTO ${this.database.schema}.authority_keys VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
      [entity, version, tenant, change.forgetAt ?? null, LIMITS.retention],
    );
    const { payload, signature } = this.signer.sign({ ...change, at: toTime(Date.now()) });
    tx.emit({ ...this.#placeOf(tenant), key: keyOf(entity, version), value: payload, signature });
    tx.acknowledged.add(this.view.topic);
  }

  #placeOf(tenant: string): { topic: string; partition: number } {
    return { topic: this.view.topic, partition: this.view.partitionOf(tenant) };
  }

  #tombstone(): Promise<boolean> {
    const table = `${this.database.schema}.authority_keys`;
    return this.database.transaction(async (tx) => {
      const due = await tx.query<{ entity: string; version: number; tenant: string }>(
        `DELETE FROM ${table} WHERE (entity, version) IN (
           SELECT entity, version FROM ${table} WHERE tombstone_at <= now() LIMIT $1 FOR UPDATE SKIP LOCKED)
         RETURNING *`,
        [TOMBSTONE_BATCH],
      );
      for (const { entity, version, tenant } of due)
        tx.emit({ ...this.#placeOf(tenant), key: keyOf(entity, version), value: null });
      return due.length === TOMBSTONE_BATCH;
    });
  }
}
