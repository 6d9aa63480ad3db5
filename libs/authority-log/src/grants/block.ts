import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** One bit of `verified` and of `dropped` for each. */
export const BLOCK_RECORDS = 32;
/** Reading one record inflates its whole block, so a large record gets a block to itself. */
const BLOCK_BYTES = 48 * 1024;
/** The record's time, and the lengths of its signature and its value. */
const HEADER = 16;

/** What it takes to verify a record later. */
export interface Kept {
  value: Buffer;
  signature: string | undefined;
  at: number;
}

const sizeOf = ({ value, signature = '' }: Kept): number =>
  HEADER + Buffer.byteLength(signature) + value.length;

/** A few records, deflated together outside the heap. Grants have so much in common that a fifth of the bytes is left. */
export class Block {
  /** When half of its records may be forgotten. */
  halfGoneAt = Infinity;
  #verified = 0;
  #dropped = 0;
  #bytes = 0;
  #content: { record: Kept; forgetAt: number }[] | Buffer = [];

  /** @returns its index, or undefined if the block had no room, and is now sealed */
  add(record: Kept, forgetAt: number): number | undefined {
    const open = this.#content;
    if (!Array.isArray(open)) return undefined;
    const bytes = this.#bytes + sizeOf(record);
    if (open.length === 0 || (open.length < BLOCK_RECORDS && bytes <= BLOCK_BYTES)) {
      this.#bytes = bytes;
      return open.push({ record, forgetAt }) - 1;
    }
    this.seal();
    return undefined;
  }

  seal(): void {
    const open = this.#content;
    if (!Array.isArray(open)) return;
    const raw = Buffer.allocUnsafe(this.#bytes);
    let end = 0;
    for (const { record } of open) {
      const length = raw.write(record.signature ?? '', end + HEADER);
      raw.writeDoubleLE(record.at, end);
      raw.writeUInt32LE(length, end + 8);
      raw.writeUInt32LE(record.value.length, end + 12);
      end += HEADER + length + record.value.copy(raw, end + HEADER + length);
    }
    const deflated = deflateRawSync(raw, { level: constants.Z_BEST_SPEED });
    // A copy, because zlib's result is a part of a larger buffer.
    this.#content = Buffer.allocUnsafeSlow(deflated.length).fill(deflated);
    this.halfGoneAt =
      open.map(({ forgetAt }) => forgetAt).sort((a, b) => a - b)[open.length >> 1] ?? Infinity;
  }

  /** By index, with a gap for each that was dropped. */
  read(): (Kept | undefined)[] {
    const content = this.#content;
    const records = Array.isArray(content) ? content.map(({ record }) => record) : this.#inflate(content);
    return records.map((record, index) => (this.#dropped & (1 << index) ? undefined : record));
  }

  isVerified(index: number): boolean {
    return (this.#verified & (1 << index)) !== 0;
  }

  markVerified(index: number): void {
    this.#verified |= 1 << index;
  }

  drop(index: number): void {
    this.#dropped |= 1 << index;
  }

  #inflate(deflated: Buffer): Kept[] {
    const raw = inflateRawSync(deflated, { chunkSize: this.#bytes + constants.Z_MIN_CHUNK });
    const records: Kept[] = [];
    for (let start = 0; start < raw.length;) {
      const middle = start + HEADER + raw.readUInt32LE(start + 8);
      const end = middle + raw.readUInt32LE(start + 12);
      const signature = raw.toString('utf8', start + HEADER, middle);
      records.push({ at: raw.readDoubleLE(start), signature, value: raw.subarray(middle, end) });
      start = end;
    }
    return records;
  }
}
