import { SECOND } from '#contracts';
import type { Database } from '#database';
import type { Lifecycle } from '#service';

const INTERVAL = 5 * SECOND;

/** In SQL, a time after the next look. */
export const SOON = `now() + interval '${INTERVAL + SECOND} ms'`;

/**
 * Lets a loop leave the database alone while it has nothing to do. Every few seconds it asks whether any row falls due
 * before the next look, which also finds the work of a replica that has died.
 */
export class Lookout {
  #isDue = true;
  #isExpected = false;

  /** @param due a query for the rows that are due by `SOON` */
  constructor(database: Pick<Database, 'query'>, lifecycle: Lifecycle, due: string) {
    lifecycle.every(INTERVAL, async () => {
      // What was expected may not be committed yet, so this look cannot rule it out.
      const wasExpected = this.#isExpected;
      [this.#isDue, this.#isExpected] = [true, false];
      if (!wasExpected) this.#isDue = (await database.query(`${due} LIMIT 1`)).length > 0;
    });
  }

  get isQuiet(): boolean {
    return !this.#isDue && !this.#isExpected;
  }

  /** This replica is storing work, or has just done so. */
  expect(): void {
    this.#isExpected = true;
  }
}
