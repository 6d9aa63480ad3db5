import type { Session } from './session.js';

// What only the server can say: whether row security binds the role, and how much a statement really changed.

const ROLE = `
  select
    exists (select from pg_catalog.pg_roles
      where rolname in (current_user, session_user) and (rolsuper or rolbypassrls)) as "isExempt",
    exists (select from pg_catalog.pg_class
      where relrowsecurity and not pg_catalog.row_security_active(oid)) as "isOwner",
    pg_catalog.current_setting('track_counts')::boolean as "isCounting"`;

const CHANGED_ROWS = `
  select relid::text as id, (n_tup_ins + n_tup_upd + n_tup_del)::float8 as count
  from pg_catalog.pg_stat_xact_user_tables
  where n_tup_ins + n_tup_upd + n_tup_del > 0 and schemaname !~ '^pg_temp_'`;

/** TRUNCATE counts no rows. It takes this lock, and rewrites the table's entry in the catalog. */
const REPLACED_TABLES = `
  select from pg_catalog.pg_locks join pg_catalog.pg_class on oid = relation
  where pid = pg_catalog.pg_backend_pid() and mode = 'AccessExclusiveLock'
    and relkind = 'r' and relpersistence <> 't' and pg_catalog.age(pg_class.xmin) <= 0`;

/** Why the session may not run a tool's statement. No name is quoted, since the role's can be part of the secret. */
export async function sessionFault(session: Session, writes: boolean): Promise<string | undefined> {
  const { rows } = await session.query<Record<'isExempt' | 'isOwner' | 'isCounting', boolean>>(ROLE);
  if (rows.some(({ isExempt }) => isExempt))
    return "The connector's role bypasses row security, as a superuser or with BYPASSRLS. It needs a role with neither.";
  if (rows.some(({ isOwner }) => isOwner))
    return "The connector's role bypasses row security on a table that it owns. It needs another role, or ALTER TABLE … FORCE ROW LEVEL SECURITY.";
  if (writes && !rows.some(({ isCounting }) => isCounting))
    return 'The database does not count changed rows, so maxRows cannot be kept. It needs track_counts = on.';
  return undefined;
}

/** By table. A pooled backend's counts can include its earlier transactions, so only a difference means anything. */
export async function changedRows(session: Session): Promise<Map<string, number>> {
  const { rows } = await session.query<{ id: string; count: number }>(CHANGED_ROWS);
  return new Map(rows.map(({ id, count }) => [id, count]));
}

/** The most rows changed in any one table since `before`, by procedures, functions, triggers and cascades too. */
export async function mostChanged(session: Session, before: Map<string, number>): Promise<number> {
  // Deferred triggers would otherwise run during COMMIT, after the count.
  await session.query('set constraints all immediate');
  if ((await session.query(REPLACED_TABLES)).rows.length > 0) return Infinity;
  const after = [...(await changedRows(session))];
  return after.reduce((most, [id, count]) => Math.max(most, count - (before.get(id) ?? 0)), 0);
}
