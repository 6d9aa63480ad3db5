// As much of PostgreSQL's wire protocol as it takes to let a client in and to tell its messages apart.
import { MIB } from '#contracts';

const LARGEST_MESSAGE = 256 * MIB;
const LARGEST_GREETING = 10_000;

export const int32 = (value: number): Buffer => {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
};

export const strings = (...texts: string[]): Buffer => Buffer.from(texts.map((text) => `${text}\0`).join(''));

export const message = (type: string, body: Buffer): Buffer =>
  Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);

export const typeOf = (bytes: Buffer): string => bytes.toString('latin1', 0, 1);

export const fatal = (code: string, text: string): Buffer =>
  message('E', strings('SFATAL', 'VFATAL', `C${code}`, `M${text}`, ''));

export function* messagesIn(bytes: Buffer): Generator<Buffer> {
  for (let at = 0, end; at < bytes.length; at = end) {
    end = at + 1 + bytes.readInt32BE(at + 1);
    yield bytes.subarray(at, end);
  }
}

/** Reads whole messages from a stream of bytes. Each read rejects once the stream has ended. */
export class MessageReader {
  readonly #chunks: AsyncIterator<Buffer, unknown>;
  #buffered: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  /** The body of a startup message, which has no type byte. */
  async greeting(): Promise<Buffer> {
    return (await this.#read(0, LARGEST_GREETING)).subarray(4);
  }

  async password(): Promise<Buffer> {
    return (await this.#read(1, LARGEST_GREETING)).subarray(5, -1);
  }

  next(): Promise<Buffer> {
    return this.#read(1, LARGEST_MESSAGE);
  }

  async #read(typeLength: number, largest: number): Promise<Buffer> {
    await this.#fill(typeLength + 4);
    const length = this.#buffered.readInt32BE(typeLength);
    if (length < 4 || length > largest) throw new Error('The client sent a message of impossible length.');
    await this.#fill(typeLength + length);
    const whole = this.#buffered.subarray(0, typeLength + length);
    this.#buffered = this.#buffered.subarray(whole.length);
    return whole;
  }

  async #fill(length: number): Promise<void> {
    if (this.#buffered.length >= length) return;
    const parts = [this.#buffered];
    for (let held = this.#buffered.length; held < length;) {
      const chunk = await this.#chunks.next();
      if (chunk.done) throw new Error('The client left.');
      parts.push(chunk.value);
      held += chunk.value.length;
    }
    this.#buffered = Buffer.concat(parts);
  }
}
