import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { ReadBuffer, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { within } from '#async';
import { MCP_LIMITS, OfferedPage, orInvalid, parseOwnJson, stringifyExactly } from '#contracts';
import { timedOut } from '../../shared/sending/causes.js';
import { ExactLines } from './exact-lines.js';
import type { LocalServer } from './server-list.js';
import { CLOSING_TIME, type SendGate } from './session.js';

/** A listing's numbers are not quoted, because that would change the digests that pins compare. */
const isListing = (line: string): boolean =>
  z.object({ result: OfferedPage }).safeParse(orInvalid(() => parseOwnJson(line))).success;

/** MCP over a child's standard streams. The SDK's own cannot change the user, nor ask before it writes. */
export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** With `pid`, this is how the SDK knows a stdio transport. What a server writes there is never read. */
  readonly stderr = null;
  readonly #gates = new WeakMap<object, SendGate>();
  #child: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #writing: Promise<unknown> = Promise.resolve();
  #exit: Promise<unknown> = Promise.resolve();
  #isRunning = false;

  constructor(private readonly server: LocalServer) {}

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get isRunning(): boolean {
    return this.#isRunning;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd, uid, gid } = this.server;
    const child = spawn(command, args, {
      env: { PATH: process.env.PATH, ...env },
      stdio: ['pipe', 'pipe', 'ignore'],
      // A group of its own, so that what it starts is stopped with it.
      detached: true,
      cwd,
      uid,
      gid,
    });
    await once(child, 'spawn');
    this.#child = child;
    this.#isRunning = true;
    this.#exit = once(child, 'exit').then(() => {
      this.#signal('SIGKILL');
      this.#isRunning = false;
    });
    child.once('close', () => this.onclose?.());
    child.stdin.on('error', () => void this.close());

    const buffer = new ReadBuffer({ maxBufferSize: MCP_LIMITS.messageBytes });
    const lines = new ExactLines(isListing);
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        buffer.append(lines.push(chunk));
        for (let message; (message = buffer.readMessage());) this.onmessage?.(message);
      } catch {
        child.stdout.destroy();
        void this.close();
      }
    });
  }

  admit(gate: SendGate): void {
    this.#gates.set(gate.arguments, gate);
  }

  /** One message at a time, so that a call waits before its gate and never in a buffer behind it. */
  send(message: JSONRPCMessage): Promise<void> {
    const written = this.#writing.then(() => this.#write(message));
    this.#writing = written.catch(() => undefined);
    return written;
  }

  async close(): Promise<void> {
    this.#child?.stdin.destroy();
    this.#signal('SIGTERM');
    await within(CLOSING_TIME, this.#exit, timedOut).catch(() => this.#signal('SIGKILL'));
    this.#child?.stdout.destroy();
  }

  #write(message: JSONRPCMessage): Promise<void> {
    const stdin = this.#child?.stdin;
    if (!this.#isRunning || !stdin?.writable) throw new Error('The server has stopped.');
    const line = `${stringifyExactly(message)}\n`;
    const isCall = 'method' in message && message.method === 'tools/call';
    if (isCall && !this.#gates.get(message.params?.arguments as object)?.pass())
      throw new Error('The call may not leave.');
    return new Promise((resolve, reject) =>
      stdin.write(line, (error) => (error ? reject(error) : resolve())),
    );
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#isRunning && this.pid !== undefined) process.kill(-this.pid, signal);
    } catch {
      // Nothing of the group is left.
    }
  }
}
