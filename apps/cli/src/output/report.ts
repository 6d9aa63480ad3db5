import { jsonLines, print, table } from './terminal.js';

export interface Output {
  json?: true | undefined;
}

/** Prints the data as JSON, or as `describe` puts it for a person. */
export function report<Data>({ json }: Output, data: Data, describe: (data: Data) => string[]): void {
  print(json ? jsonLines(data) : describe(data));
}

type Cell = string | number | null | undefined;
type CellField<Item> = { [Field in keyof Item]-?: Item[Field] extends Cell ? Field : never }[keyof Item];

/** Each heading, with the field that fills its column or a function that does. What is absent is left blank. */
export type Columns<Item> = Record<string, CellField<Item> | ((item: Item) => Cell)>;

export function tabulate<Item>(items: Item[], columns: Columns<Item>): string[] {
  const rows = items.map((item) =>
    Object.values(columns).map((cell) =>
      String((typeof cell === 'function' ? cell(item) : item[cell]) ?? ''),
    ),
  );
  return rows.length === 0 ? ['None.'] : table([Object.keys(columns), ...rows]);
}
