export class OutOfSteps extends Error {
  override readonly name = 'OutOfSteps';
}

export const describeSteps = (steps: number): string => `${steps.toLocaleString('en-US')} steps`;

/**
 * Bounds work that a tenant can make large. It counts steps and not time, so every replica, dispatch and replay stop at
 * the same place. Each price is set so that a step takes about 10 ns of a slow core, and none may depend on a cache.
 */
export class Budget {
  #left: number;

  constructor(readonly steps: number) {
    this.#left = steps;
  }

  get left(): number {
    return this.#left;
  }

  /** Call it before the work is done. @throws OutOfSteps */
  spend(steps: number): void {
    // Infinity less Infinity is NaN, which would refuse all that follows.
    if (this.steps === Infinity) return;
    if (steps <= this.#left) {
      this.#left -= steps;
      return;
    }
    this.#left = 0;
    throw new OutOfSteps();
  }
}
