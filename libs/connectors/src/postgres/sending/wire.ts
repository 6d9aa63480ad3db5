import { once } from 'node:events';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { MIB } from '#contracts';
import { failure } from '../../shared/sending/causes.js';
import type { ConnectorCall } from '../../shared/sending/sender.js';
import { dial, needsTls, tlsOptionsOf } from '../../shared/sending/sockets.js';

const SSL_REQUEST = Buffer.from('0000000804d2162f', 'hex');
/** The driver holds a whole row in memory before it shows any of it, and a row can have a gigabyte. */
const MOST_BYTES = 4 * MIB;

export class TooMuch extends Error {}

/** The socket that the driver gets: to a checked address, already secured, and capped in what it reads. */
export class Wire extends Duplex {
  #socket: Socket | undefined;
  #bytes = 0;

  constructor(private readonly call: ConnectorCall) {
    super();
  }

  /** The driver calls this, with an address that is not needed. */
  connect(): void {
    this.#open().then(
      () => this.emit('connect'),
      (error: unknown) => this.destroy(error as Error),
    );
  }

  setNoDelay(): this {
    return this;
  }

  override _read(): void {
    // Data is passed on as it comes.
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#socket?.write(chunk);
    done();
  }

  override _final(done: () => void): void {
    this.#socket?.end(() => this.destroy());
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#socket?.destroy();
    done(error);
  }

  #use(socket: Socket): Socket {
    socket.on('error', (error) => this.destroy(error));
    socket.on('end', () => this.destroy(failure('ECONNRESET')));
    return (this.#socket = socket);
  }

  async #open(): Promise<void> {
    const { connector } = this.call.tool;
    const plain = this.#use(dial(connector, 5432));
    await once(plain, 'connect');
    const socket = connector.plaintext ? plain : await this.#secure(plain);
    socket.on('data', (chunk: Buffer) => this.#pass(chunk));
  }

  async #secure(socket: Socket): Promise<Socket> {
    socket.write(SSL_REQUEST);
    // Exactly one byte: any more would be plaintext passing for the first answer over TLS.
    const answer = String(await once(socket, 'data'));
    if (answer === 'N' && !needsTls(this.call.tool.connector, socket)) return socket;
    if (answer !== 'S') throw failure('EPROTO');
    const secured = this.#use(connectTls({ socket, ...tlsOptionsOf(this.call) }));
    await once(secured, 'secureConnect');
    return secured;
  }

  #pass(chunk: Buffer): void {
    try {
      if ((this.#bytes += chunk.length) > MOST_BYTES) this.destroy(new TooMuch());
      else this.emit('data', chunk);
    } catch {
      // The driver's parser throws at what it does not know, which would end the process.
      this.destroy(failure('HPE_POSTGRES'));
    }
  }
}
