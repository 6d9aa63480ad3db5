import { readFile } from 'node:fs/promises';
import { BusChannel, connectBus, developmentToken, readConnection, WritClient } from '#client';
import { BusSettings, messageOf, parseJson, ROLES, validate, type Connection } from '#contracts';
import { runCli } from './cli.js';

/** The sample bundles name this address in place of their downstream's, whose port is picked at each start. */
const DOWNSTREAM_PLACEHOLDER = 'http://downstream.invalid';

export const readBundle = async (file: URL, downstream: string): Promise<string> =>
  (await readFile(file, 'utf8')).replace(DOWNSTREAM_PLACEHOLDER, downstream);

/** One tenant of the local stack that runs in a directory. */
export class LocalTenant {
  readonly connection: Connection;

  constructor(
    readonly directory: string,
    readonly id: string,
  ) {
    this.connection = readConnection(directory);
  }

  token(user: string, roles: string[] = []): Promise<string> {
    return developmentToken(this.connection, { tenant: this.id, user, roles });
  }

  async signIn(user: string, roles?: string[]): Promise<WritClient> {
    return new WritClient({ url: this.connection.url, token: await this.token(user, roles) });
  }

  signInAsAdmin(): Promise<WritClient> {
    return this.signIn('admin', [...ROLES]);
  }

  /** Runs `work` on the bus under the integration's own account, which may do no more than in production. */
  async withChannel<Value>(
    integration: string,
    work: (channel: BusChannel) => Promise<Value>,
  ): Promise<Value> {
    const account = await runCli([
      'account',
      '--dir',
      this.directory,
      '--tenant',
      this.id,
      '--integration',
      integration,
      '--json',
    ]);
    const bus = await connectBus(validate(BusSettings, parseJson(account)), {
      onError: (error) => console.error(`Retrying on the bus: ${messageOf(error)}`),
    });
    try {
      return await work(
        await BusChannel.open({ url: this.connection.url, bus, tenant: this.id, integration }),
      );
    } finally {
      await bus.close();
    }
  }
}
