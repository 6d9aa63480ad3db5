import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { decodeText, parseJson, Slug, Text, validate } from '#contracts';
import { ENVIRONMENT, Log } from '#service';
import type { DispatchEnvironment } from '../../config.js';
import { isolate } from './isolation.js';

const LocalServer = z.strictObject({
  name: Slug,
  /** Each gets a process of its own. */
  tenants: z.array(Slug),
  command: Text,
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: Text.default('/'),
  uid: z.int().min(0).optional(),
  gid: z.int().min(0).optional(),
});
export type LocalServer = z.infer<typeof LocalServer>;

const ServersFile = z.strictObject({ servers: z.array(LocalServer) });

/** The local servers that the operator allows: those in `NAME.json`, then those in `NAME.d/*.json`. */
@Injectable()
export class ServerList {
  constructor(
    @Inject(ENVIRONMENT)
    private readonly environment: Pick<DispatchEnvironment, 'WRIT_MCP_SERVERS_FILE' | 'WRIT_DEVELOPMENT'>,
    private readonly log: Log,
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

  /** One bad file takes no other file's servers away. */
  #unlessFaulty<Value>(path: string, reading: Promise<Value>): Promise<Value | undefined> {
    return reading.catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT')
        this.log.error('a list of local MCP servers cannot be read', error, { path });
      return undefined;
    });
  }
}
