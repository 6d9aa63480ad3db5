interface Waiter {
  offset: number;
  finish: (reached: boolean) => void;
}

/** How far one partition has been applied, and who waits for it to go further. */
export class Progress {
  lastChange = -1;
  #offset = -1;
  readonly #waiters = new Set<Waiter>();

  get offset(): number {
    return this.#offset;
  }

  advance(offset: number, isChange: boolean): void {
    if (isChange) this.lastChange = Math.max(this.lastChange, offset);
    this.#offset = Math.max(this.#offset, offset);
    for (const waiter of this.#waiters) if (waiter.offset <= this.#offset) waiter.finish(true);
  }

  /** Whether the offset was reached in time. */
  reach(offset: number, milliseconds: number): Promise<boolean> {
    if (offset <= this.#offset) return Promise.resolve(true);
    return new Promise((resolve) => {
      const timer = setTimeout(() => waiter.finish(false), milliseconds);
      const waiter: Waiter = {
        offset,
        finish: (reached) => {
          clearTimeout(timer);
          this.#waiters.delete(waiter);
          resolve(reached);
        },
      };
      this.#waiters.add(waiter);
    });
  }
}
