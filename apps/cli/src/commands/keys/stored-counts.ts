import { readConnection } from '#client';
import { SECOND } from '#contracts';
import { countStored } from '#crypto';
import type { DataDirectory } from '../../stack/data-directory.js';
import { withClient } from '../../stack/postgres/client.js';

/** Values under each master key, in the directory's running stack or else at WRIT_DATABASE_URL, if there is either. */
export async function storedCounts(directory: DataDirectory): Promise<Map<string, number> | undefined> {
  const url = directory.has('connection.json')
    ? readConnection(directory.root).postgres
    : process.env.WRIT_DATABASE_URL;
  if (!url) return undefined;
  return withClient({ connectionString: url, connectionTimeoutMillis: 10 * SECOND }, (client) =>
    countStored(async <Row>(sql: string) => (await client.query(sql)).rows as Row[]),
  );
}
