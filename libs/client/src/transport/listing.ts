import type { Page } from '#contracts';

/** A paged list. Iterating it fetches pages as they are needed. */
export class Listing<Item> implements AsyncIterable<Item> {
  /** @param page fetches the page at a cursor, or the first one */
  constructor(readonly page: (cursor?: string) => Promise<Page<Item>>) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const { items, next } = await this.page(cursor);
      if (next === cursor) throw new Error("The list's cursor does not advance.");
      yield* items;
      cursor = next ?? undefined;
    } while (cursor !== undefined);
  }

  async all(): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this) items.push(item);
    return items;
  }
}
