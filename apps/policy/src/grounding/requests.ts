import { setTimeout } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { LIMITS, MINUTE, Requested, SECOND, type Grant } from '#contracts';
import { Database, purge, type Transaction } from '#database';
import { chainOf } from '#domain';
import { Consumes, Lifecycle } from '#service';
import { Stage } from '#stage';

const LONGEST_WAIT = 3 * SECOND;

/** Tasks that are known to have their row, which stays until after they have expired. */
const arrived = new LRUCache<string, true>({ max: 50_000 });

/** The task or schedule at the root of the grant's chain, if its person began it with a `request` or `given`. */
export function beginningOf(grant: Grant, view: AuthorityView): Grant | undefined {
  const [root] = chainOf(grant, view.of(grant.tenant));
  return root?.hasWords ? root : undefined;
}

/**
 * A task's words travel beside the authority log, so its first call can overtake them. Call this outside any
 * transaction. A task waits only once: until its words arrive, they ground nothing.
 */
export async function awaitRequests(database: Database, view: AuthorityView, grants: Grant[]): Promise<void> {
  const begun = new Map(
    grants.flatMap((grant) => {
      const root = beginningOf(grant, view);
      return root ? [[root.task, root] as const, [grant.task, root] as const] : [];
    }),
  );
  for (const task of begun.keys()) if (arrived.get(task)) begun.delete(task);
  if (begun.size === 0) return;
  const deadline = Date.now() + LONGEST_WAIT;
  for (;;) {
    const rows = await database.query<{ task: string }>(
      'SELECT task FROM policy.requests WHERE task = ANY($1)',
      [[...begun.keys()]],
    );
    for (const { task } of rows) {
      begun.delete(task);
      arrived.set(task, true);
    }
    if (Date.now() >= deadline || [...begun].every(([task, root]) => task !== root.task)) break;
    await setTimeout(20);
  }
  // A run's row names its schedule, so that erasing the run's calls reaches the schedule's words.
  for (const [task, root] of begun) {
    await database.query(
      'INSERT INTO policy.requests (task, schedule, expires_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING',
      [task, task === root.task ? null : root.task, root.expiresAt],
    );
  }
}

/** Forgets all that these tasks were told and have read. The row stays, so that a redelivery cannot bring words back. */
export async function forgetTasks(tx: Transaction, tasks: string[]): Promise<void> {
  await tx.query('DELETE FROM policy.memories WHERE task = ANY($1)', [tasks]);
  await tx.query(
    `UPDATE policy.requests SET words = NULL, is_erased = true
     WHERE task = ANY($1::uuid[] || ARRAY(SELECT schedule FROM policy.requests WHERE task = ANY($1)))`,
    [tasks],
  );
}

/** Keeps what people said when they began their tasks, and forgets it, with all evidence, when a task has expired. */
@Controller()
export class RequestsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    lifecycle: Lifecycle,
  ) {
    for (const table of ['requests', 'memories'])
      lifecycle.every(10 * MINUTE, () => purge(database, table, 'expires_at < $1', LIMITS.dispatchWindow));
  }

  @Consumes('requested')
  requested(records: BusRecord[]): Promise<void> {
    return this.stage.notices(records, 'grants', Requested, async (notices) => {
      for (const { task, words, expiresAt } of notices) {
        await this.database.query(
          `INSERT INTO policy.requests (task, words, expires_at) VALUES ($1, $2, $3)
           ON CONFLICT (task) DO UPDATE SET words = $2 WHERE NOT requests.is_erased`,
          [task, JSON.stringify(words), expiresAt],
        );
      }
    });
  }
}
