import pg from 'pg';
import { explainPostgresTls, postgresSettings } from '#config';
import { SECOND } from '#contracts';

/** Runs `use` on a connection of its own, and closes that. */
export async function withClient<Value>(
  config: pg.ClientConfig & { connectionString: string },
  use: (client: pg.Client) => Promise<Value>,
): Promise<Value> {
  const client = new pg.Client({
    connectionTimeoutMillis: 5 * SECOND,
    ...config,
    ...postgresSettings(config.connectionString),
  });
  // Without a listener the error would end the process. The query under way rejects with it anyway.
  client.on('error', () => undefined);
  await client.connect().catch(explainPostgresTls);
  return use(client).finally(() => client.end());
}
