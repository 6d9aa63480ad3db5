import { jsonLines, print, table } from './terminal.js';

export interface Output {
  json?: true | undefined;
}

/** Prints the data as JSON, or as `describe` puts it for a person. */
export function report<Data>({ json }: Output, data: Data, describe: (data: Data) => string[]): void {
  print(json ? jsonLines(data) : describe(data));
}

/** Each heading, and how to fill its column. */
export type Columns<Item> = Record<string, (item: Item) => string>;

export function tabulate<Item>(items: Item[], columns: Columns<Item>): string[] {
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
  return rows.length === 0 ? ['None.'] : table([Object.keys(columns), ...rows]);
}
