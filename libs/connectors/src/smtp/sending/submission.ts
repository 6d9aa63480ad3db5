import { once } from 'node:events';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import SMTPConnection, { type SMTPConnectionEnvelope } from 'nodemailer/lib/smtp-connection';
import { LIMITS, SECOND } from '#contracts';
import { failure } from '../../shared/sending/causes.js';
import type { ConnectorCall } from '../../shared/sending/sender.js';
import { dial, hostOf, needsTls, tlsOptionsOf } from '../../shared/sending/sockets.js';
import type { Message } from './compose.js';

/**
 * One message on a connection of its own, taken a step at a time so that the caller can stop between any two.
 * A server acts only on the line that ends the data, so closing before that leaves no effect.
 */
export class Submission {
  /** Whether the line that ends the data may have left, after which the server may deliver the message. */
  isHandedOver = false;

  readonly #steps = [this.#greet, this.#signIn, this.#announce, this.#deliver];
  /** Nodemailer records the server's answers about each recipient in it. */
  readonly #envelope: Partial<SMTPConnectionEnvelope>;
  readonly #data = new PassThrough();
  #socket: Socket | undefined;
  #connection: SMTPConnection | undefined;
  #error: Error | undefined;
  #endStep: (error?: Error | null) => void = () => undefined;

  constructor(readonly message: Message) {
    this.#envelope = { from: message.from, to: [...message.recipients] };
  }

  get isDone(): boolean {
    return this.#steps.length === 0;
  }

  get refusals(): SMTPConnection.SMTPError[] {
    return this.#envelope.rejectedErrors ?? [];
  }

  /** Takes the next step. When it rejects, the connection is closed and nothing more can leave. */
  advance(call: ConnectorCall): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#error) return reject(this.#error);
      this.#endStep = (error) => (error ? reject(error) : resolve());
      this.#steps.shift()?.call(this, call);
    });
  }

  abort(error: Error): void {
    this.#error ??= error;
    this.#socket?.destroy();
    this.#connection?.close();
    this.#data.destroy();
    this.#endStep(this.#error);
  }

  quit(): void {
    this.#connection?.quit();
    setTimeout(() => this.#socket?.destroy(), SECOND).unref();
  }

  readonly #done = (error?: Error | null): void => (error ? this.abort(error) : this.#endStep());

  #greet(call: ConnectorCall): void {
    const { connector } = call.tool;
    const secure = new URL(connector.baseUrl).protocol === 'smtps:';
    const socket = (this.#socket = dial(connector, secure ? 465 : 587).on('error', this.#done));
    once(socket, 'connect')
      .then(() => this.#converse(call, socket, secure))
      .catch(this.#done);
  }

  /** Starts SMTP. It waits for the connection, because the peer's address decides whether TLS is required. */
  #converse(call: ConnectorCall, socket: Socket, secure: boolean): void {
    const { connector } = call.tool;
    const connection = (this.#connection = new SMTPConnection({
      connection: socket,
      host: hostOf(connector),
      secure,
      requireTLS: needsTls(connector, socket),
      ignoreTLS: connector.plaintext,
      tls: tlsOptionsOf(call),
      name: this.message.domain,
      greetingTimeout: LIMITS.connectorTimeout,
      maxResponseSize: 16_384,
      socketCloseTimeout: 0,
    }));
    connection.on('error', this.#done);
    // Deferred, so that a more specific error is reported first.
    connection.on('end', () => setImmediate(this.#done, failure('ECONNRESET')));
    connection.connect(this.#done);
  }

  #signIn({ credential }: ConnectorCall): void {
    const login = credential?.reveal().login;
    if (login) this.#connection?.login({ user: login.username, pass: login.password }, this.#done);
    else this.#done();
  }

  /** Names the recipients. Nodemailer would go on with those that are accepted, so it gets no data unless all are. */
  #announce(): void {
    this.#data.once('resume', () => {
      const areAllAccepted = this.#envelope.accepted?.length === this.message.recipients.length;
      this.#done(areAllAccepted ? null : (this.refusals[0] ?? failure('EPROTOCOL')));
    });
    this.#connection?.send(this.#envelope, this.#data, (error) =>
      this.#done(error ?? (this.isHandedOver ? null : failure('EPROTOCOL'))),
    );
  }

  #deliver(): void {
    this.message
      .open()
      .on('error', this.#done)
      .once('end', () => (this.isHandedOver = !this.#error))
      .pipe(this.#data);
  }
}
