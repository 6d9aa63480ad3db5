import { readFileSync } from 'node:fs';
import { SERVICES, type Service } from '#contracts';
import type { DataDirectory } from '../data-directory.js';
import { installed } from '../installation.js';
import { LOOPBACK } from '../ports.js';
import { ADMIN } from '../site.js';
import { withClient } from './client.js';

export type UrlOf = (role: Service | typeof ADMIN) => string;

export const urlsAt =
  (directory: DataDirectory, port: number): UrlOf =>
  (role) =>
    `postgres://${role}:${directory.password('postgres', role)}@${LOOPBACK}:${port}/postgres`;

/** The schema of the content store. Its table is made by policy's migrations. */
const CONTENT_STORE = `
    CREATE SCHEMA IF NOT EXISTS content AUTHORIZATION policy;
    GRANT USAGE ON SCHEMA content TO dispatch, approvals, credentials;
    ALTER DEFAULT PRIVILEGES FOR ROLE policy IN SCHEMA content
      GRANT SELECT ON TABLES TO dispatch, approvals, credentials;`;

/** SQL for each service's role and schema. A service can read no other schema but the content store's. */
export const serviceRoles = (): string =>
  SERVICES.map(
    (service) => `
    DO $$ BEGIN
      IF to_regrole('"${service}"') IS NULL THEN CREATE ROLE "${service}" LOGIN; END IF;
      IF NOT pg_has_role('${service}', 'USAGE') THEN GRANT "${service}" TO CURRENT_USER; END IF;
    END $$;
    CREATE SCHEMA IF NOT EXISTS "${service}" AUTHORIZATION "${service}";`,
  )
    .concat(CONTENT_STORE, readFileSync(installed('infra/postgres/ledger.sql'), 'utf8'))
    .join('\n');

/** For a local stack, which has no TLS whatever PGSSLMODE says. */
export async function execute(url: string, sql: string): Promise<void> {
  await withClient({ connectionString: url, ssl: false }, (client) => client.query(sql));
}

export const setPasswords = (directory: DataDirectory): string =>
  // Otherwise PostgreSQL would log a failed statement, with the password in it.
  ['SET log_min_error_statement = panic;']
    .concat(
      SERVICES.map((role) => `ALTER ROLE "${role}" PASSWORD '${directory.password('postgres', role)}';`),
    )
    .join('\n');

export const probe = (urlOf: UrlOf) => (): Promise<void> => execute(urlOf(ADMIN), 'SELECT 1');
