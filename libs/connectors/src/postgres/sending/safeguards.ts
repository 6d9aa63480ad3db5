import type { Session } from './session.js';

// What only the server can say: whether row security binds the role, and how much a statement really changed.

const ROLE = `
  select
    exists (select from pg_catalog.pg_roles
      where rolname in (current_user, session_user) and (rolsuper or rolbypassrls)) as "isExempt",
    exists (select from pg_catalog.pg_class
      where relrowsecurity and not pg_catalog.row_security_active(oid)) as "isOwner",
    pg_catalog.current_setting('track_counts')::boolean as "isCounting"`;

/** The views that read a table as an owner who bypasses its row security, for lack of `security_invoker`. */
const BYPASSING_VIEWS = `
  select distinct reader.oid::text as id
  from pg_catalog.pg_class secured
  join pg_catalog.pg_depend on refclassid = 'pg_catalog.pg_class'::regclass and refobjid = secured.oid
  join pg_catalog.pg_rewrite on classid = 'pg_catalog.pg_rewrite'::regclass and objid = pg_rewrite.oid
  join pg_catalog.pg_class reader on reader.oid = ev_class and reader.relkind = 'v'
  join pg_catalog.pg_roles on pg_roles.oid = reader.relowner
  where secured.relrowsecurity
    and (rolsuper or rolbypassrls
      or not secured.relforcerowsecurity and pg_catalog.pg_has_role(reader.relowner, secured.relowner, 'usage'))
    and (select option_value::boolean from pg_catalog.pg_options_to_table(reader.reloptions)
      where option_name = 'security_invoker') is not true`;

/** A transaction keeps a lock on each view that it has used, inside other views and functions too. */
const USED_VIEW = `
  select relation::regclass::text as name from pg_catalog.pg_locks
  where pid = pg_catalog.pg_backend_pid() and relation = any($1) limit 1`;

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

/** The ids of the views that show a table without its row security. */
export async function bypassingViews(session: Session): Promise<string[]> {
  return (await session.query<{ id: string }>(BYPASSING_VIEWS)).rows.map(({ id }) => id);
}

/** Asked after the statement, so that a tool is refused only for a view that it really uses. */
export async function viewFault(session: Session, bypassing: string[]): Promise<string | undefined> {
  if (bypassing.length === 0) return undefined;
  const [used] = (await session.query<{ name: string }>(USED_VIEW, [bypassing])).rows;
  return (
    used &&
    `The view ${used.name} bypasses row security, with its owner's rights. It needs ALTER VIEW … SET (security_invoker = true), or an owner that row security binds.`
  );
}

/**
 * How many rows have changed, by table. A pooled backend's counts can include its earlier transactions, so only a
 * difference means anything.
 */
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
