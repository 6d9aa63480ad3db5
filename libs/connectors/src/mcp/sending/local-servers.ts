import type { Client } from '@modelcontextprotocol/client';
import { MINUTE, SECOND } from '#contracts';
import { digestJson } from '#crypto';
import type { SenderHost } from '../../shared/sending/sender.js';
import type { LocalServer } from './server-list.js';
import { ProcessTransport } from './process-transport.js';
import { connect, type Session } from './session.js';

const IDLE_TIME = 5 * MINUTE;
const STARTING_TIME = MINUTE;
/** An older server may ignore the question which protocols it speaks. */
const PROBING_TIME = 5 * SECOND;

/** One server's process, from its start. Starting goes on even after the call that asked for it has timed out. */
class ServerProcess {
  readonly client: Promise<Client>;
  transport: ProcessTransport;
  users = 0;
  usedAt = performance.now();
  #state: 'starting' | 'started' | 'stopped' = 'starting';

  constructor(private readonly server: LocalServer) {
    this.transport = new ProcessTransport(server);
    this.client = this.#start();
  }

  get isOver(): boolean {
    return this.#state !== 'starting' && !(this.#state === 'started' && this.transport.isRunning);
  }

  stop(): Promise<void> {
    this.#state = 'stopped';
    return this.transport.close();
  }

  async #start(): Promise<Client> {
    const timeout = STARTING_TIME;
    const client = await connect(this.transport, { timeout, probe: PROBING_TIME }).catch((error: unknown) => {
      if (this.isOver) throw error;
      // An older server may also exit when it is asked for its protocols, so start it again without asking.
      this.transport = new ProcessTransport(this.server);
      return connect(this.transport, { timeout, probe: false });
    });
    if (this.isOver) await this.transport.close();
    else this.#state = 'started';
    return client;
  }
}

/** Keeps one process for each tenant and server, while it is in use. */
export class LocalServers {
  readonly #running = new Map<string, ServerProcess>();

  constructor(private readonly host: SenderHost) {
    host.lifecycle.every(10 * SECOND, () => this.stopIdle(IDLE_TIME));
  }

  async open(tenant: string, server: LocalServer): Promise<Session> {
    const running = this.#runningFor(tenant, server);
    const client = await running.client;
    running.users++;
    return {
      client,
      admit: (_call, gate) => running.transport.admit(gate),
      release() {
        running.users--;
        running.usedAt = performance.now();
        return Promise.resolve();
      },
    };
  }

  stopIdle(idleTime: number): Promise<void> {
    return this.#stop(({ users, usedAt }) => users === 0 && performance.now() - usedAt >= idleTime);
  }

  stopAll(): Promise<void> {
    return this.#stop(() => true);
  }

  #runningFor(tenant: string, server: LocalServer): ServerProcess {
    const key = digestJson({ ...server, tenants: [tenant] });
    const known = this.#running.get(key);
    if (known && !known.isOver) return known;

    const running = new ServerProcess(server);
    this.#running.set(key, running);
    running.client.catch((error: unknown) => {
      // Only the code is logged: the message can quote the server, which can quote its environment.
      const { code } = error as { code?: unknown };
      this.host.log.warn('a local MCP server did not start', { tenant, server: server.name, code });
      return running.stop();
    });
    return running;
  }

  async #stop(isMeant: (running: ServerProcess) => boolean): Promise<void> {
    const meant = [...this.#running].filter(([, running]) => isMeant(running));
    for (const [key] of meant) this.#running.delete(key);
    await Promise.all(meant.map(([, running]) => running.stop()));
  }
}
