/** How long a view that nobody waits for may lag. */
const REST = 250;
const LONG_REST = 1000;
/** After so many rests in a row with no change and nobody waiting, the log is carrying only other services' markers. */
const DULL = 4;

/**
 * Slows a view's reading while nobody waits for it. Every service's markers reach every view, and reading them in
 * batches costs far less.
 */
export class Pace {
  #waiting = 0;
  #dullRests = 0;
  #resume: (() => void) | undefined;
  #resting: Promise<void> | undefined;

  constructor(private readonly mayRestLong: boolean) {}

  /** Awaited before the next fetch. */
  rest(hasReadChange: boolean): Promise<void> {
    if (hasReadChange) this.#dullRests = 0;
    if (this.#waiting > 0) return Promise.resolve();
    return (this.#resting ??= new Promise((resolve) => {
      const isLong = this.mayRestLong && ++this.#dullRests > DULL;
      const timer = setTimeout(() => this.#resume?.(), isLong ? LONG_REST : REST);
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
    this.#dullRests = 0;
    this.#resume?.();
    try {
      return await work();
    } finally {
      this.#waiting--;
    }
  }
}
