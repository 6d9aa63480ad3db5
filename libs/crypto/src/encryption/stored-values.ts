// How the credentials schema holds what the master key encrypts: `<the master key's name> <JWE>`, in any column named
// `encrypted`. The service rewraps by these queries, and `writ keys` counts by them.

type Query = <Row>(sql: string) => Promise<Row[]>;

export const joinStored = (keyName: string, jwe: string): string => `${keyName} ${jwe}`;

export function splitStored(stored: string): { keyName: string; jwe: string } {
  const [keyName = '', jwe = ''] = stored.split(' ');
  return { keyName, jwe };
}

export const STORED_KEY_NAME = `split_part(encrypted, ' ', 1)`;

/**
 * The quoted names of the tables with such a column. The catalog lists a table even to a role that cannot read it,
 * so none is silently left out.
 */
export async function encryptedTables(query: Query): Promise<string[]> {
  const tables = await query<{ name: string }>(
    `SELECT format('credentials.%I', relname) AS name
     FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE nspname = 'credentials' AND relkind = 'r' AND attname = 'encrypted'`,
  );
  if (tables.length === 0) throw new Error('This database does not hold the credentials schema.');
  return tables.map(({ name }) => name);
}

/** How many values each master key holds. It is one snapshot, so a value that moves between tables is not missed. */
export async function countStored(query: Query): Promise<Map<string, number>> {
  const all = (await encryptedTables(query)).map((table) => `SELECT encrypted FROM ${table}`);
  const rows = await query<{ name: string; count: number }>(
    `SELECT ${STORED_KEY_NAME} AS name, count(*)::integer AS count
     FROM (${all.join(' UNION ALL ')}) stored WHERE encrypted IS NOT NULL GROUP BY 1`,
  );
  return new Map(rows.map(({ name, count }) => [name, count]));
}
