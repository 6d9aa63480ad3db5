import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Any, MoreThan } from 'typeorm';
import type { Loop } from '#async';
import { HOUR } from '#contracts';
import { Database } from '#database';
import { Lifecycle, Log } from '#service';
import { IntentRow } from '../intents/intent.entity.js';

const POLL_INTERVAL = 50;

type Waiter = (row?: IntentRow) => void;

/** Tells waiting HTTP callers that their intent has ended or awaits a person. Another replica may know first, so this also asks the database. */
@Injectable()
export class OutcomeWatcher {
  readonly #waiters = new Map<string, Set<Waiter>>();
  readonly #loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
    log: Log,
  ) {
    this.#loop = lifecycle.every(HOUR, async () => {
      await sleep(POLL_INTERVAL);
      await this.#poll().catch(log.retrying);
      return this.#waiters.size > 0;
    });
    lifecycle.stopping.addEventListener('abort', () => {
      for (const waiters of this.#waiters.values()) for (const finish of waiters) finish();
    });
  }

  /** The intent's row, or undefined if there is no news in time. */
  newsWithin(intentId: string, milliseconds: number): Promise<IntentRow | undefined> {
    if (milliseconds === 0 || this.lifecycle.stopping.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const waiters = this.#waiters.get(intentId) ?? new Set();
      const finish: Waiter = (row) => {
        clearTimeout(timer);
        waiters.delete(finish);
        if (waiters.size === 0) this.#waiters.delete(intentId);
        resolve(row);
      };
      const timer = setTimeout(finish, milliseconds);
      this.#waiters.set(intentId, waiters.add(finish));
      this.#loop.wake();
    });
  }

  /** Call it once these rows are committed. */
  tell(rows: IntentRow[]): void {
    for (const row of rows) for (const finish of this.#waiters.get(row.id) ?? []) finish(row);
  }

  async #poll(): Promise<void> {
    if (this.#waiters.size === 0) return;
    const id = Any([...this.#waiters.keys()]);
    this.tell(
      await this.database.manager.findBy(IntentRow, [
        { id, sequence: MoreThan(0) },
        { id, state: 'awaiting_approval' },
      ]),
    );
  }
}
