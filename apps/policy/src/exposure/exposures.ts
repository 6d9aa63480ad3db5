import { isDeepStrictEqual } from 'node:util';
import type { Exposure } from '#contracts';
import { digestJson } from '#crypto';
import type { Transaction } from '#database';
import { combine, UNEXPOSED } from '#domain';
import type { Events } from '#service';
import type { ExposureMark } from '#stage';
import { ExposureRow } from './exposure.entity.js';

const BATCH = 500;

const noticeOf = (events: Events, { task, digest, exposure }: ExposureMark) =>
  events.notice('exposed', task, { task, digest, exposure } satisfies ExposureMark);

/** Publishes the marks that an earlier release stored without announcing them. Returns whether there may be more. */
export async function announceOldMarks(tx: Transaction, events: Events): Promise<boolean> {
  const marks = await tx.query<ExposureMark>(
    `UPDATE policy.exposures SET announced = true
     WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM policy.exposures WHERE NOT announced ORDER BY marked_at DESC LIMIT $1 FOR UPDATE SKIP LOCKED))
     RETURNING task, digest, exposure`,
    [BATCH],
  );
  tx.emit(...marks.map((mark) => noticeOf(events, mark)));
  return marks.length === BATCH;
}

/** The exposure of a batch's tasks. It lives for one transaction, and is never cached beyond it. */
export class Exposures {
  readonly #byTask = new Map<string, Exposure>();
  readonly #marks: ExposureRow[] = [];

  private constructor(private readonly tx: Transaction) {}

  static async load(tx: Transaction, tasks: string[]): Promise<Exposures> {
    const exposures = new Exposures(tx);
    if (tasks.length === 0) return exposures;
    const rows = await tx.query<Pick<ExposureRow, 'task' | 'exposure'>>(
      'SELECT task, exposure FROM policy.exposures WHERE task = ANY($1) ORDER BY marked_at',
      [[...new Set(tasks)]],
    );
    for (const { task, exposure } of rows)
      exposures.#byTask.set(task, combine([exposures.of(task), exposure]));
    return exposures;
  }

  of(task: string): Exposure {
    return this.#byTask.get(task) ?? UNEXPOSED;
  }

  mark(task: string, exposure: Exposure): void {
    const combined = combine([this.of(task), exposure]);
    if (isDeepStrictEqual(combined, this.of(task))) return;
    this.#byTask.set(task, combined);
    this.#marks.push({ task, digest: digestJson(exposure), exposure, markedAt: new Date(), announced: true });
  }

  /** Stores the new marks, and tells the services that show them to people. */
  async save(events: Events): Promise<void> {
    await this.tx.writeAll(ExposureRow, this.#marks, 'keep');
    for (const mark of this.#marks) this.tx.emit(noticeOf(events, mark));
  }
}
