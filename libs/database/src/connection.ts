import type { Duplex } from 'node:stream';
import type { PoolClient, QueryResult } from 'pg';
import { QueryFailedError, type QueryRunner } from 'typeorm';
import { SECOND } from '#contracts';

/** What pg's client has, and its types leave out. */
type Client = PoolClient & { processID: number | null; connection: { stream: Duplex } };

const MOST_PREPARED = 500;
/** A plan that was made for a small table reads all of it, so none is kept for long. */
const PLAN_LIFE = 2 * SECOND;
const CHANGED_RESULT_TYPE = '0A000';

const names = new Map<string, string>();
let named = 0;
const plannedAt = new WeakMap<Client, number>();

function nameOf(sql: string): string | undefined {
  if (!names.has(sql) && names.size < MOST_PREPARED)
    names.set(
      sql,
      `${++named} ${sql
        .trim()
        .replace(/[^!-~]+/g, ' ')
        .slice(0, 50)}`,
    );
  return names.get(sql);
}

/**
 * One of the pool's connections, while it is lent out. A statement is sent without waiting for those before it, and
 * they run in the order of the calls. So statements that are awaited together cost one round trip.
 */
export class Connection {
  private constructor(
    readonly runner: QueryRunner,
    private readonly client: Client,
    private readonly prepares: boolean,
  ) {}

  /** @param prepares whether statements may be left prepared in the server's session */
  static async of(runner: QueryRunner, prepares = false): Promise<Connection> {
    const client = (await runner.connect()) as Client;
    const connection = new Connection(runner, client, prepares);
    if (prepares && performance.now() > (plannedAt.get(client) ?? -Infinity) + PLAN_LIFE) {
      plannedAt.set(client, performance.now());
      // If the connection has failed, so will the next statement.
      connection.query('DISCARD PLANS').catch(() => undefined);
    }
    return connection;
  }

  /** False behind a pooler and in embedded mode, where clients share sessions. Neither tells the server's process id. */
  async hasOwnSession(): Promise<boolean> {
    const { rows } = await this.query('SELECT pg_backend_pid() AS id');
    return rows[0]?.id === this.client.processID;
  }

  async query(text: string, values: unknown[] = []): Promise<QueryResult<Record<string, unknown>>> {
    if (this.runner.isReleased) throw new Error('The connection has been lost, or given back.');
    const { stream } = this.client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const name = this.prepares && values.length > 0 ? nameOf(text) : undefined;
    try {
      return await this.client.query({ name, text, values });
    } catch (error) {
      // After a migration, the statement is prepared again under a new name.
      if ((error as { code?: string }).code === CHANGED_RESULT_TYPE) names.delete(text);
      throw new QueryFailedError(text, values, error as Error);
    }
  }
}
