import { Inject, Injectable } from '@nestjs/common';
import { retryForever } from '#async';
import type { Bus } from '#bus';
import { Problem, SECOND, Topics } from '#contracts';
import { Database } from '#database';
import { BUS, ENVIRONMENT, Lifecycle, Log, type ServiceEnvironment } from '#service';

const GONE_BACK =
  'The database has lost work that was done, as a restored backup has, so this service takes no more. ' +
  'Stop every service and recover: see WRIT_RECOVER_FROM, or writ up --recover-from.';

/**
 * Notices a database that was restored from a backup. A counter in the service's schema rises each second in which the
 * service has recorded work, and is copied to the bus. A database with a lower count than the bus has lost work. It
 * may not raise its count, so it cannot catch up unnoticed. The table and the topic are both named `pulse`.
 */
@Injectable()
export class RestoreGuard {
  /** The highest count that the database is known to have held. */
  seen = 0;
  #hasWorked = false;
  #hasGoneBack = false;
  readonly #topic: string;
  readonly #table: string;

  constructor(
    private readonly database: Database,
    @Inject(BUS) private readonly bus: Bus,
    @Inject(ENVIRONMENT) { WRIT_RECOVER_FROM }: ServiceEnvironment,
    topics: Topics,
    log: Log,
    lifecycle: Lifecycle,
  ) {
    this.#topic = topics.shared('pulse');
    this.#table = `${database.schema}.pulse`;
    lifecycle.beforeStart(async () => {
      await retryForever(() => this.#load(), log.retrying);
      if (WRIT_RECOVER_FROM === undefined) await this.check();
    });
    lifecycle.readyWhen(() => this.check());
    lifecycle.every(SECOND, () => (this.#hasWorked ? this.#raise() : this.check()));
    lifecycle.drainWith(async () => this.#hasWorked && this.#raise());
    lifecycle.afterRecovery(() =>
      database.query(`UPDATE ${this.#table} SET count = greatest(count, $1)`, [this.seen]),
    );
  }

  /** Call it once work is committed. */
  noteWork(): void {
    this.#hasWorked = true;
  }

  refuseIfGoneBack(): void {
    if (this.#hasGoneBack) throw new Problem('unavailable', GONE_BACK);
  }

  /** Like `refuseIfGoneBack`, but asks the database now. */
  async check(): Promise<void> {
    await this.#count(`SELECT count FROM ${this.#table} WHERE count >= $1`);
  }

  #load(): Promise<void> {
    return this.bus.read(this.#topic, 0, (records) => {
      for (const { value } of records) {
        const [service, count] = String(value).split(' ');
        if (service === this.database.schema) this.#see(Number(count) || 0);
      }
      return Promise.resolve();
    });
  }

  async #raise(): Promise<void> {
    this.#hasWorked = false;
    try {
      const count = await this.#count(
        `UPDATE ${this.#table} SET count = count + 1 WHERE count >= $1 RETURNING count`,
      );
      const { schema: key } = this.database;
      await this.bus.publish([{ topic: this.#topic, partition: 0, key, value: `${key} ${count}` }]);
    } catch (error) {
      this.#hasWorked = true;
      throw error;
    }
  }

  async #count(sql: string): Promise<number> {
    const [row] = await this.database.query<{ count: number }>(sql, [this.seen]);
    this.#hasGoneBack = !row;
    if (!row) throw new Problem('unavailable', GONE_BACK);
    this.#see(row.count);
    return row.count;
  }

  #see(count: number): void {
    this.seen = Math.max(this.seen, count);
  }
}
