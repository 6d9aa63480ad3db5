/** How long a view that nobody waits for may lag. */
const REST = 250;

/**
 * Slows a view's reading while nobody waits for it. Every service's markers reach every view, and reading them in
 * batches costs far less.
 */
export class Pace {
  #waiting = 0;
  #resume: (() => void) | undefined;
  #resting: Promise<void> | undefined;

  /** Awaited before the next fetch. */
  rest(): Promise<void> {
    if (this.#waiting > 0) return Promise.resolve();
    return (this.#resting ??= new Promise((resolve) => {
      const timer = setTimeout(() => this.#resume?.(), REST);
      this.#resume = () => {
        clearTimeout(timer);
        [this.#resume, this.#resting] = [undefined, undefined];
        resolve();
      };
    }));
  }

  /** The view reads at full speed for as long as the work lasts. */
  async hurry<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#waiting++;
    this.#resume?.();
    try {
      return await work();
    } finally {
      this.#waiting--;
    }
  }
}
