import { Argument, Command as Commander, InvalidArgumentError, Option } from 'commander';
import type { Listing } from '#client';
import { LIMITS, messageOf, PageQuery, visible } from '#contracts';
import { report, tabulate, type Columns, type Output } from '../output/report.js';
import { remark } from '../output/terminal.js';

/** A command's code. It gets the command's arguments in order, and then its options. */
type Action<Values extends unknown[], Result = void> = (...values: Values) => Result | Promise<Result>;

/** Collects the values of an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** An action whose module is imported only when it runs, so that other commands start faster. */
export const lazy =
  <Values extends unknown[]>(load: () => Promise<Action<Values>>): Action<Values> =>
  async (...values) =>
    (await load())(...values);

function pageSize(text: string): number {
  const limit = PageQuery.shape.limit.safeParse(text).data;
  if (limit === undefined) throw new InvalidArgumentError(`It must be from 1 to ${LIMITS.pageSize}.`);
  return limit;
}

/** commander's command, with the parts that Writ's commands share. A definition ends in `runs`, `reports`, `prints` or `lists`. */
export class Command extends Commander {
  /** What the help says after the options, such as exit codes. The manual's reference shows it too. */
  readonly notes: string[] = [];

  override createCommand(name?: string): Command {
    return new Command(name);
  }

  subcommand(name: string, description: string): Command {
    return this.command(name).description(description);
  }

  note(text: string): this {
    this.notes.push(text);
    return this.addHelpText('after', `\n${text}`);
  }

  /** @param shape what the file holds, like `{members, freezable?}` */
  fileArgument(shape: string, name = '<file>'): this {
    return this.argument(name, `YAML or JSON: ${shape}; - reads standard input`);
  }

  choiceArgument(name: string, description: string, choices: readonly string[]): this {
    return this.addArgument(new Argument(name, description).choices(choices));
  }

  choiceOption(flags: string, description: string, choices: readonly string[], byDefault?: string): this {
    return this.addOption(new Option(flags, description).choices(choices).default(byDefault));
  }

  /** Sets the action. Its errors may quote a file or a server, so their control characters are escaped. */
  runs<Values extends unknown[]>(run: Action<Values>): this {
    return this.action(async (...values) => {
      try {
        await run(...(values as Values));
      } catch (error) {
        throw new Error(visible(messageOf(error)), { cause: error });
      }
    });
  }

  /** Adds `--json`, for an action that calls `report` itself. */
  reports<Values extends unknown[]>(run: Action<Values>): this {
    return this.option('--json', 'print JSON').runs(run);
  }

  /** Prints what `fetch` gives. `--json` is kept out of its options, so they can be sent to the server as they are. */
  prints<Values extends unknown[], Data>(
    fetch: Action<Values, Data>,
    describe: (data: Data) => string[],
  ): this {
    return this.reports(async () => {
      const { json, ...options } = this.opts<Output>();
      report({ json }, await this.#invoke(fetch, options), describe);
    });
  }

  /** Prints a page of the listing as a table, or with `--all` every page. The options that `open` gets are its query. */
  lists<Values extends unknown[], Item>(open: Action<Values, Listing<Item>>, columns: Columns<Item>): this {
    return this.option('--limit <count>', 'the size of a page (default: 100)', pageSize)
      .option('--cursor <cursor>', 'go on where an earlier page ended')
      .option('--all', 'fetch every page')
      .reports(async () => {
        const { json, all, ...query } = this.opts<Output & { all?: true }>();
        const listing = await this.#invoke(open, query);
        const page = all ? { items: await listing.all(), next: null } : await listing.page();
        report({ json }, page, ({ items }) => tabulate(items, columns));
        if (!json && page.next !== null) remark(`There is more. Add --all, or --cursor ${page.next}`);
      });
  }

  #invoke<Values extends unknown[], Result>(run: Action<Values, Result>, options: object) {
    return run(...(this.processedArgs.concat(options) as Values));
  }
}
