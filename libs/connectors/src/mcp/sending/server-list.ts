import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { decodeText, parseJson, validate } from '#contracts';
import type { SenderHost } from '../../shared/sending/sender.js';
import { isolate } from './isolation.js';
import { LocalServer } from './local-server.js';

const ServersFile = z.strictObject({ servers: z.array(LocalServer) });

export interface ServerListEnvironment {
  WRIT_MCP_SERVERS_FILE?: string | undefined;
  WRIT_DEVELOPMENT: boolean;
}

/** The local servers that the operator allows: those in `NAME.json`, then those in `NAME.d/*.json`. */
export class ServerList {
  constructor(
    private readonly environment: ServerListEnvironment,
    private readonly log: SenderHost['log'],
  ) {}

  /**
   * Reads the files afresh, so an entry counts, or stops counting, from the next call.
   * @throws NotIsolated
   */
  async find(tenant: string, name: string): Promise<LocalServer | undefined> {
    const first = this.environment.WRIT_MCP_SERVERS_FILE;
    if (first === undefined) return undefined;
    const directory = `${first.replace(/\.json$/, '')}.d`;
    const more = (await this.#unlessFaulty(directory, readdir(directory))) ?? [];
    const files = more.filter((file) => file.endsWith('.json')).map((file) => join(directory, file));

    for (const file of [first, ...files.sort()]) {
      const reading = readFile(file).then((bytes) => validate(ServersFile, parseJson(decodeText(bytes))));
      const servers = (await this.#unlessFaulty(file, reading))?.servers;
      const server = servers?.find((each) => each.name === name && each.tenants.includes(tenant));
      if (server) return this.environment.WRIT_DEVELOPMENT ? server : isolate(server);
    }
    return undefined;
  }

  /** Logs and skips a file that cannot be read, so that the other files' servers still work. */
  #unlessFaulty<Value>(path: string, reading: Promise<Value>): Promise<Value | undefined> {
    return reading.catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT')
        this.log.error('a list of local MCP servers cannot be read', error, { path });
      return undefined;
    });
  }
}
