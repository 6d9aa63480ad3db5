import { InvalidArgumentError, type Command } from 'commander';
import type { Listing, Paging } from '#client';
import { LIMITS, PageQuery } from '#contracts';
import { dataCommand, report, type Output } from './command.js';
import { remark, table } from '../output/terminal.js';

export interface ListOptions extends Output, Paging {
  all?: true;
}

/** Each heading, and how to fill its column. */
export type Columns<Item> = Record<string, (item: Item) => string>;

function pageSize(text: string): number {
  const limit = PageQuery.shape.limit.safeParse(text).data;
  if (limit === undefined) throw new InvalidArgumentError(`It must be from 1 to ${LIMITS.pageSize}.`);
  return limit;
}

export const listCommand = (parent: Command, usage: string, description: string): Command =>
  dataCommand(parent, usage, description)
    .option('--limit <count>', 'the size of a page (default: 100)', pageSize)
    .option('--cursor <cursor>', 'go on where an earlier page ended')
    .option('--all', 'fetch every page');

/** @param open gets the options that are meant for the server */
export async function reportList<Options extends ListOptions, Item>(
  { json, all, ...query }: Options,
  open: (query: Omit<Options, 'json' | 'all'>) => Listing<Item>,
  columns: Columns<Item>,
): Promise<void> {
  const listing = open(query);
  const page = all ? { items: await listing.all(), next: null } : await listing.page();
  const rowOf = (item: Item): string[] => Object.values(columns).map((cell) => cell(item));
  report({ json }, page, ({ items }) =>
    items.length === 0 ? ['None.'] : table([Object.keys(columns), ...items.map(rowOf)]),
  );
  if (!json && page.next !== null) remark(`There is more. Add --all, or --cursor ${page.next}`);
}
