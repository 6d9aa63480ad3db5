import type { Command } from 'commander';
import { decodeText, isTooLongForYaml, parseYaml, type BaseQuery } from '#contracts';
import {
  addHistoryCommands,
  baseOption,
  PROPOSED_HELP,
  reportApplied,
  versionNumber,
} from './bundle-history.commands.js';
import { action, dataCommand, report, type Output } from '../command.js';
import { formatOf, withFile } from '../input.js';
import { server } from '../server.js';
import { yamlLines } from '../../output/terminal.js';

/** The file as it is, so that an error names its own lines, unless it is more YAML than a service parses. */
function sourceOf(
  bytes: Buffer,
  format: 'json' | 'yaml',
): { body: Buffer | string; format: 'json' | 'yaml' } {
  return format === 'yaml' && isTooLongForYaml(bytes.toString())
    ? { body: JSON.stringify(parseYaml(decodeText(bytes))), format: 'json' }
    : { body: bytes, format };
}

async function apply(file: string, options: Output & BaseQuery): Promise<void> {
  const writ = server();
  const { body, format } = await withFile(file, (bytes) => sourceOf(bytes, formatOf(file)));
  reportApplied(options, await writ.applyBundleSource(body, format, options));
}

async function showBundle(wanted: number | undefined, options: Output): Promise<void> {
  const shown = await (wanted === undefined ? server().bundle() : server().bundles.version(wanted));
  report(options, shown, ({ version, bundle }) => [`# Version ${version}`, ...yamlLines(bundle)]);
}

export function addBundleCommands(program: Command): void {
  dataCommand(program, 'apply', "make a bundle the tenant's configuration")
    .argument('<file>', 'YAML or JSON; - reads standard input')
    .addOption(baseOption())
    .addHelpText('after', PROPOSED_HELP)
    .action(action(apply));

  const bundle = program
    .command('bundle')
    .description("read, compare, roll back and confirm the tenant's configuration");
  dataCommand(bundle, 'show', 'print a bundle, as YAML that apply takes')
    .argument('[version]', 'left out, the active one', versionNumber)
    .action(action(showBundle));
  addHistoryCommands(bundle);
}
