import { Client, type Transport } from '@modelcontextprotocol/client';
import { SECOND, type JsonObject } from '#contracts';
import { exactArguments } from '#domain';
import type { ConnectorCall } from '../../shared/sending/sender.js';

/** A client that has agreed on a protocol with a server. */
export interface Session {
  client: Client;
  /** Gives the session the call's credential, and lets its one `tools/call` through. */
  admit(call: ConnectorCall, gate: SendGate): void;
  /** Ends the call's use of the session. It never rejects. */
  release(): Promise<void>;
}

/** The gate that a `tools/call` passes just before its first byte, whatever the SDK or `fetch` may try again. */
export class SendGate {
  /** A copy of the arguments. A transport that serves several calls at once finds this gate by the copy's identity. */
  readonly arguments: JsonObject;
  /** Aborted when no answer can come any more, which the SDK would learn only at its timeout. */
  readonly answerable = new AbortController();
  readonly #sendBy: number;
  #state: 'ready' | 'left' | 'late' | 'closed' = 'ready';

  constructor({ effect, sendBy }: ConnectorCall) {
    this.arguments = { ...exactArguments(effect) };
    this.#sendBy = sendBy;
  }

  /** Whether the request may be written now. It says yes once at most. */
  pass(): boolean {
    if (this.#state !== 'ready') return false;
    this.#state = performance.now() > this.#sendBy ? 'late' : 'left';
    return this.#state === 'left';
  }

  /** What became of the request. One that has not left by now never will. */
  close(): 'left' | 'late' | 'closed' {
    if (this.#state === 'ready') this.#state = 'closed';
    return this.#state;
  }
}

/** The server answered with a status that is no success. */
export class Rejected extends Error {
  constructor(
    readonly status: number,
    /** The request was refused unread, for an expired session or nonce, so a new attempt may work. */
    readonly isTransient: boolean,
  ) {
    super(`The server answered ${status}.`);
  }
}

/** Offers no sampling, roots or elicitation, and never answers a request for more input by calling again. */
export async function connect(
  transport: Transport,
  { timeout, probe = timeout }: { timeout: number; probe?: number | false },
): Promise<Client> {
  const client = new Client(
    { name: 'writ', version: '1' },
    {
      capabilities: {},
      inputRequired: { autoFulfill: false },
      versionNegotiation:
        probe === false ? { mode: 'legacy' } : { mode: 'auto', probe: { timeoutMs: probe } },
    },
  );
  await client.connect(transport, { timeout });
  return client;
}

export const CLOSING_TIME = 2 * SECOND;
