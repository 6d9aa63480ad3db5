/** An id's 16 bytes, and its grant's expiry in seconds. */
const ENTRY = 20;

const bytesOf = (id: string): Buffer => Buffer.from(id.replaceAll('-', ''), 'hex');

/** The grants that count against one cap, packed outside the heap. Some may have ended, until a review finds them. */
export class Roll {
  size = 0;
  /** How many grants the review under way has left to look at. */
  unreviewed = 0;
  #entries = Buffer.alloc(4 * ENTRY);
  #cursor = 0;

  /** It reads the whole roll. */
  has(id: string): boolean {
    return this.#entries.subarray(0, this.size * ENTRY).includes(bytesOf(id));
  }

  add(id: string, expiresAt: number): void {
    const start = this.size++ * ENTRY;
    if (start === this.#entries.length) this.#entries = Buffer.concat([this.#entries], 2 * start);
    this.#entries.write(id.replaceAll('-', ''), start, 16, 'hex');
    this.#entries.writeUInt32LE(Math.min(Math.max(Math.ceil(expiresAt / 1000), 0), 2 ** 32 - 1), start + 16);
  }

  dropExpired(now: number): void {
    for (let index = this.size - 1; index >= 0; index--) if (this.#hasExpired(index, now)) this.#drop(index);
  }

  /** Looks at so many grants, going on from the last that it looked at, and drops those that have ended. */
  review(most: number, now: number, isOver: (id: string) => boolean): void {
    for (let left = Math.min(most, this.size); left > 0; left--) {
      // Backwards, so that the grant which fills a gap has had its turn.
      const index = (this.#cursor = (Math.min(this.#cursor, this.size) || this.size) - 1);
      if (this.#hasExpired(index, now) || isOver(this.#idAt(index))) this.#drop(index);
      this.unreviewed = Math.max(0, Math.min(this.unreviewed - 1, this.size));
    }
  }

  #idAt(index: number): string {
    const hex = this.#entries.toString('hex', index * ENTRY, index * ENTRY + 16);
    return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  #hasExpired(index: number, now: number): boolean {
    return this.#entries.readUInt32LE(index * ENTRY + 16) * 1000 <= now;
  }

  #drop(index: number): void {
    const last = --this.size * ENTRY;
    this.#entries.copyWithin(index * ENTRY, last, last + ENTRY);
  }
}
