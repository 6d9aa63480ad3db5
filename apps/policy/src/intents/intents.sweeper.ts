import { Injectable } from '@nestjs/common';
import { HOUR, LIMITS, SECOND } from '#contracts';
import { Database, purge } from '#database';
import { Events, Lifecycle } from '#service';
import { announceOldMarks } from '../exposure/exposures.js';
import { foldEndings } from '../track-records/track-records.js';

@Injectable()
export class IntentsSweeper {
  constructor(database: Database, events: Events, lifecycle: Lifecycle) {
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
}
