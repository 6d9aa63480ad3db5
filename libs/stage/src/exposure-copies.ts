import { Controller, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { groupBy } from '#async';
import type { BusRecord } from '#bus';
import { Exposure, HOUR, LIMITS, Uuid } from '#contracts';
import { Database, migration, purge, type Migration, type Transaction } from '#database';
import { combine } from '#domain';
import { Consumes, Lifecycle } from '#service';
import { Stage } from './stage.js';

/** Policy's notice, on the topic `exposed`, that a task has been exposed to something. */
const ExposureMark = z.object({ task: Uuid, digest: z.string(), exposure: Exposure });
export type ExposureMark = z.infer<typeof ExposureMark>;

export const exposureCopiesMigration = (schema: string): Migration =>
  migration(
    'ExposureCopies1798000000420',
    `CREATE TABLE ${schema}.exposures (
       task uuid NOT NULL,
       digest text NOT NULL,
       exposure json NOT NULL,
       marked_at timestamptz NOT NULL DEFAULT clock_timestamp(),
       PRIMARY KEY (task, digest)
     );
     CREATE INDEX ON ${schema}.exposures (marked_at);`,
  );

/** A service's copy of tasks' exposure. It lags a moment behind policy, so it is shown to people and decides nothing. */
@Injectable()
export class ExposureCopies {
  constructor(
    private readonly database: Database,
    lifecycle: Lifecycle,
  ) {
    const age = LIMITS.grantLifetime + LIMITS.retention;
    lifecycle.every(HOUR, () => purge(database, 'exposures', 'marked_at < $1', age));
  }

  /** @param tx the caller's transaction, if it has one */
  async load(tasks: string[], tx?: Transaction): Promise<(task: string) => Exposure> {
    const marks = await (tx ?? this.database).query<Omit<ExposureMark, 'digest'>>(
      `SELECT task, exposure FROM ${this.database.schema}.exposures WHERE task = ANY($1) ORDER BY marked_at`,
      [tasks],
    );
    const byTask = groupBy(marks, ({ task }) => task);
    return (task) => combine((byTask.get(task) ?? []).map(({ exposure }) => exposure));
  }

  async of(task: string, tx?: Transaction): Promise<Exposure> {
    return (await this.load([task], tx))(task);
  }

  async keep(marks: ExposureMark[]): Promise<void> {
    await this.database.query(
      `INSERT INTO ${this.database.schema}.exposures (task, digest, exposure)
       SELECT task, digest, exposure::json FROM unnest($1::uuid[], $2::text[], $3::text[]) AS given (task, digest, exposure)
       ON CONFLICT DO NOTHING`,
      [
        marks.map(({ task }) => task),
        marks.map(({ digest }) => digest),
        marks.map(({ exposure }) => JSON.stringify(exposure)),
      ],
    );
  }
}

@Controller()
export class ExposureConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly copies: ExposureCopies,
  ) {}

  @Consumes('exposed')
  exposed(records: BusRecord[]): Promise<void> {
    return this.stage.notices(records, 'policy', ExposureMark, (marks) => this.copies.keep(marks));
  }
}
