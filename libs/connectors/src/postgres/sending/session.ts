import pg from 'pg';
import type { Wire } from './wire.js';

/** A client that takes nothing from the machine: `pg` fills each missing setting from PG* variables and ~/.pgpass. */
export class Session extends pg.Client {
  readonly #startup: Record<string, string>;

  constructor(wire: Wire, database: string, { username, password }: { username: string; password: string }) {
    super({ stream: () => wire, ssl: false, sslnegotiation: 'postgres', password: () => password });
    this.user = username;
    this.#startup = { user: username, database, application_name: 'writ' };
    // The query under way fails with the same error.
    this.on('error', () => undefined);
  }

  getStartupConf(): Record<string, string> {
    return this.#startup;
  }
}
