import type { EntitySubscriberInterface, QueryRunner } from 'typeorm';

const rolledBack = new WeakSet<QueryRunner>();

/** After a failed statement, PostgreSQL answers COMMIT with the tag ROLLBACK. Neither pg nor TypeORM reports that. */
export const commitWatcher: EntitySubscriberInterface = {
  afterQuery({ query, rawResults, queryRunner }) {
    if (query === 'COMMIT' && (rawResults as { command?: string } | undefined)?.command === 'ROLLBACK')
      rolledBack.add(queryRunner);
  },
};

/** Resolves only once the work is committed, even if it has caught the error of one of its statements. */
export async function commit<Value>(
  runner: QueryRunner,
  work: (runner: QueryRunner) => Promise<Value>,
): Promise<Value> {
  const value = await runner.manager.transaction(() => work(runner));
  if (rolledBack.has(runner))
    throw new Error('The transaction was rolled back, because a statement in it failed.');
  return value;
}
