import type { PGlite } from '@electric-sql/pglite';
import { ADMIN } from '../site.js';
import { message, messagesIn, strings, typeOf } from './wire.js';

const SYNC = message('S', Buffer.alloc(0));
const query = (sql: string): Buffer => message('Q', strings(sql));

/** PGlite's one backend, which serves one connection at a time. */
export class Backend {
  #queue: Promise<unknown> = Promise.resolve();
  #role: string | undefined;
  #idle = true;

  constructor(private readonly database: PGlite) {}

  /** Between statements, and outside any transaction. */
  get idle(): boolean {
    return this.#idle;
  }

  /** Gives `work` the backend to itself, as this role. What it leaves open is rolled back. */
  exclusively(role: string, work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(async () => {
      await this.#become(role);
      try {
        await work();
      } finally {
        // A Sync alone would commit a statement that has run, so a deliberate error aborts it first.
        if (!this.#idle) await this.send([message('P', strings('', '?', '\0')), SYNC, query('ROLLBACK')]);
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** Sends protocol messages, and gives the backend's answer. Only the last message may be a Query, Sync or Flush. */
  async send(messages: Buffer[]): Promise<Buffer> {
    const chunks: Buffer[] = [];
    await this.database.execProtocolRawStream(Buffer.concat(messages), {
      onRawData: (chunk) => chunks.push(Buffer.from(chunk)),
    });
    const answers = [...messagesIn(Buffer.concat(chunks))];
    const last = messages.at(-1);
    // PGlite also says "ready" after an error in mid-statement, which a client would take for its next answer.
    const ready =
      last && typeOf(last) === 'H' ? undefined : answers.findLast((answer) => typeOf(answer) === 'Z');
    this.#idle = ready?.toString('latin1', 5) === 'I';
    return Buffer.concat(answers.filter((answer) => typeOf(answer) !== 'Z' || answer === ready));
  }

  async #become(role: string): Promise<void> {
    if (role === this.#role) return;
    await this.send([
      query(`SET ROLE ${role === ADMIN ? 'NONE' : `"${role}"`}; SET search_path = "$user", public`),
    ]);
    this.#role = role;
  }
}
