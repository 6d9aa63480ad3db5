import type { Command } from 'commander';
import { messageOf, visible } from '#contracts';
import { jsonLines, print } from '../output/terminal.js';

export interface Output {
  json?: true;
}

/** A command that prints data. */
export const dataCommand = (parent: Command, usage: string, description: string): Command =>
  parent.command(usage).description(description).option('--json', 'print JSON');

/** Collects the values of an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] | undefined): string[] => [
  ...(earlier ?? []),
  value,
];

/** Prints the data as JSON, or as `describe` puts it for a person. */
export function report<Data>({ json }: Output, data: Data, describe: (data: Data) => string[]): void {
  print(json ? jsonLines(data) : describe(data));
}

/** A command's action. Its errors may quote a file or a server, so they are made safe to print too. */
export const action =
  <Arguments extends unknown[]>(run: (...values: Arguments) => Promise<void>) =>
  async (...values: Arguments): Promise<void> => {
    try {
      await run(...values);
    } catch (error) {
      throw new Error(visible(messageOf(error)), { cause: error });
    }
  };

/** An action whose code is slow to load, so that no other command waits for it. */
export const lazyAction = <Arguments extends unknown[]>(
  load: () => Promise<(...values: Arguments) => Promise<void>>,
) => action(async (...values: Arguments) => (await load())(...values));
