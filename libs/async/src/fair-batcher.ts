import { FairQueue, type Bounds } from './fair-queue.js';

/** What a service takes of tenants' work at a time: small enough that no batch holds its process for long. */
export const TURN: Bounds = { items: 200, bytes: 2 ** 20 };
export const TURNS_AT_ONCE = 4;

interface Waiting<Item, Answer> {
  item: Item;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

/** Like `Batcher`, but parties take turns, and the batches of different parties run at once. */
export class FairBatcher<Item, Answer = void> {
  readonly #queue: FairQueue<Waiting<Item, Answer>>;
  #running = 0;

  /** @param run gets each party's items in order, and its answer goes to each of them */
  constructor(
    private readonly run: (items: Item[]) => Promise<Answer>,
    bounds = TURN,
  ) {
    this.#queue = new FairQueue(bounds);
  }

  add(party: string, item: Item, bytes: number): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#queue.push(party, { item, resolve, reject }, bytes);
      if (this.#running === TURNS_AT_ONCE) return;
      this.#running++;
      // What arrives in the same turn of the event loop joins the batch.
      setImmediate(() => void this.#drain());
    });
  }

  async #drain(): Promise<void> {
    for (let turn; (turn = this.#queue.take());) {
      try {
        const answer = await this.run(turn.items.map(({ item }) => item));
        for (const { resolve } of turn.items) resolve(answer);
      } catch (error) {
        for (const { reject } of turn.items) reject(error);
      }
      this.#queue.finish(turn);
    }
    this.#running--;
  }
}
