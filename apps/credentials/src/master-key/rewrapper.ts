import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { MINUTE, SECOND } from '#contracts';
import { countStored, encryptedTables, STORED_KEY_NAME } from '#crypto';
import { Database } from '#database';
import { Lifecycle, Log } from '#service';
import { ifDamaged, MasterKey } from './master-key.js';

const BATCH = 500;

const held = new Gauge({
  name: 'writ_master_key_values',
  help: 'Stored values under each master key.',
  labelNames: ['key'],
});

interface Stored {
  place: string;
  encrypted: string;
}

/** Moves stored values to the current master key. Every replica does, and none takes a lock. */
@Injectable()
export class Rewrapper {
  #last = { current: '', at: -Infinity };

  constructor(
    private readonly database: Database,
    private readonly masterKey: MasterKey,
    private readonly lifecycle: Lifecycle,
    private readonly log: Log,
  ) {
    lifecycle.beforeStart(() => masterKey.check());
    lifecycle.every(2 * SECOND, () => this.#pass());
  }

  readonly #query = <Row>(sql: string): Promise<Row[]> => this.database.query<Row>(sql);

  /** Runs when the key changes, and each minute for values that a lagging replica has written under the old key. */
  async #pass(): Promise<void> {
    const current = await this.masterKey.currentName();
    if (current === this.#last.current && performance.now() - this.#last.at < MINUTE) return;

    const counts = await countStored(this.#query);
    held.reset();
    for (const [key, count] of counts) held.set({ key }, count);

    const outdated = [...counts.keys()].filter((name) => this.masterKey.isOutdated(name, current));
    let tried = 0;
    if (outdated.length > 0) {
      for (const table of await encryptedTables(this.#query)) tried += await this.#rewrapAll(table, outdated);
    }
    if (tried > 0) this.log.info('rewrapped stored values', { from: outdated, to: current });
    else this.#last = { current, at: performance.now() };
  }

  /** @returns how many values could be rewrapped */
  async #rewrapAll(table: string, keyNames: string[]): Promise<number> {
    let tried = 0;
    for (let after = ''; !this.lifecycle.stopping.aborted;) {
      const rows = await this.database.query<Stored>(
        `SELECT ctid::text AS place, encrypted FROM ${table}
         WHERE ${STORED_KEY_NAME} = ANY($1) AND encrypted > $2 COLLATE "C"
         ORDER BY encrypted COLLATE "C" LIMIT $3`,
        [keyNames, after, BATCH],
      );
      for (const row of rows) {
        if (await this.#rewrap(table, row)) tried++;
        after = row.encrypted;
      }
      if (rows.length < BATCH) break;
    }
    return tried;
  }

  /** Compare-and-set: a value that was replaced meanwhile stays, and a row that has moved is left to the next pass. */
  async #rewrap(table: string, { place, encrypted }: Stored): Promise<boolean> {
    const rewrapped = await this.masterKey
      .rewrap(encrypted)
      .catch(ifDamaged(this.log, 'a stored value cannot be rewrapped', { table, ctid: place }));
    if (rewrapped === undefined) return false;
    await this.database.query(`UPDATE ${table} SET encrypted = $3 WHERE ctid = $1::tid AND encrypted = $2`, [
      place,
      encrypted,
      rewrapped,
    ]);
    return true;
  }
}
