import { Injectable } from '@nestjs/common';
import { HOUR, LIMITS, SECOND, type Dossier } from '#contracts';
import { Keyring } from '#crypto';
import { Database, purge } from '#database';
import { VerifiedDossier } from '#dossier';
import { Events, Lifecycle } from '#service';
import { announceOldMarks } from '../exposure/exposures.js';
import { foldEndings } from '../track-records/track-records.js';

const BATCH = 100;

@Injectable()
export class IntentsSweeper {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly keyring: Keyring,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(10 * SECOND, () => this.#handOnOverdue());
    lifecycle.every(HOUR, () => database.transaction((tx) => announceOldMarks(tx, events)));
    lifecycle.every(5 * SECOND, () => database.transaction(foldEndings));
    lifecycle.every(HOUR, () =>
      purge(
        database,
        'intents',
        `created_at < $1 AND state IN ('succeeded', 'failed', 'denied')`,
        LIMITS.requestMemory,
      ),
    );
    lifecycle.every(HOUR, () => purge(database, 'task_secrets', 'created_at < $1', LIMITS.grantLifetime));
    lifecycle.every(HOUR, () =>
      purge(database, 'exposures', 'marked_at < $1', LIMITS.grantLifetime + LIMITS.retention),
    );
  }

  /**
   * Publishes overdue intents again. The topic `issued` keeps records only briefly, so after a long outage dispatch
   * would otherwise never end them.
   */
  #handOnOverdue(): Promise<boolean> {
    return this.database.transaction(async (tx) => {
      const overdue = await tx.query<{ dossier: Dossier }>(
        `UPDATE policy.intents SET overdue_at = now() + $2 * interval '1 ms'
         WHERE id = ANY(ARRAY(
           SELECT id FROM policy.intents WHERE overdue_at <= now() ORDER BY overdue_at LIMIT $1 FOR UPDATE SKIP LOCKED))
         RETURNING dossier`,
        [BATCH, LIMITS.dispatchWindow],
      );
      for (const { dossier } of overdue)
        tx.emit(this.events.handOn('cleared', { dossier: VerifiedDossier.verify(dossier, this.keyring) }));
      return overdue.length === BATCH;
    });
  }
}
