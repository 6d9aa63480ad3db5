import { DatabaseEnvironment } from '#config';
import { SECOND, SERVICES, validate } from '#contracts';
import { withClient } from '../../../stack/postgres/client.js';
import { about, when, type Diagnosis } from './diagnosis.js';

const FACTS = `
  SELECT
    ARRAY(SELECT name FROM pg_settings
      WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit') AND setting = 'off') AS "turnedOff",
    ARRAY(SELECT rolname::text FROM pg_db_role_setting JOIN pg_roles ON oid = setrole
      WHERE rolname = ANY($1) AND array_to_string(setconfig, ' ') ~* 'synchronous_commit=(off|false|no|0|local)') AS "weakCommitRoles",
    current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local' AS "awaitsStandby",
    EXISTS (SELECT FROM pg_stat_replication) AS "hasStandby",
    current_setting('server_encoding') AS encoding,
    (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()) AS "hasTls",
    ARRAY(SELECT unnest($1::text[] || '{content,ledger}') EXCEPT SELECT schemaname::text FROM pg_tables ORDER BY 1) AS "emptySchemas",
    ARRAY(SELECT rolname::text FROM pg_roles WHERE rolname = ANY($1) AND (rolsuper OR rolbypassrls OR rolcreaterole)) AS "privilegedRoles",
    ARRAY(SELECT 'ledger.' || relname FROM pg_class, pg_roles
      WHERE relnamespace = to_regnamespace('ledger') AND relkind = 'r' AND rolname = 'audit'
        AND has_table_privilege(pg_roles.oid, pg_class.oid, 'UPDATE, TRUNCATE')) AS changeable,
    clock_timestamp() AS now`;

interface Facts {
  turnedOff: string[];
  weakCommitRoles: string[];
  awaitsStandby: boolean;
  hasStandby: boolean;
  encoding: string;
  hasTls: boolean;
  emptySchemas: string[];
  privilegedRoles: string[];
  changeable: string[];
  now: Date;
}

const CLOCK_TOLERANCE = 5 * SECOND;

const diagnosesOf = (facts: Facts): Diagnosis[] => [
  ...about(facts.emptySchemas, 'missing', 'the schema has no tables. Run: writ migrate'),
  ...about(facts.turnedOff, 'unsafe', 'must be on, or a crash can lose an attempt and repeat its effect.'),
  ...about(facts.weakCommitRoles, 'unsafe', 'the role has a weaker synchronous_commit of its own.'),
  ...when(
    !facts.awaitsStandby,
    facts.hasStandby ? 'unsafe' : 'note',
    'Commits wait for no standby. A failover must lose none: set synchronous_standby_names, or replicate the storage.',
  ),
  ...when(
    !facts.hasTls,
    'unsafe',
    'The connection has no TLS. Add sslmode=verify-full to WRIT_DATABASE_URL.',
  ),
  ...when(facts.encoding !== 'UTF8', 'unsafe', `The encoding is ${facts.encoding}, and Writ needs UTF8.`),
  ...about(facts.privilegedRoles, 'unsafe', "the role can get at the other services' tables."),
  ...about(facts.changeable, 'unsafe', 'the role audit can rewrite it.'),
  ...when(
    Math.abs(facts.now.getTime() - Date.now()) > CLOCK_TOLERANCE,
    'unsafe',
    `Its clock and this machine's differ by more than ${CLOCK_TOLERANCE / SECOND} s.`,
  ),
];

export async function diagnosePostgres(variables: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const { WRIT_DATABASE_URL: connectionString } = validate(DatabaseEnvironment, variables);
  const { rows } = await withClient({ connectionString }, (client) => client.query<Facts>(FACTS, [SERVICES]));
  return rows.flatMap(diagnosesOf);
}
