import { Argument, Option, type Command } from 'commander';
import { SERVICES } from '#contracts';
import { DataDirectory } from '../data-directory.js';
import { ensureServiceKeys } from '../keys.js';
import { DECRYPTING, KEY_NAMES, type DecryptingKey, type KeyName } from './key-files.js';
import { printKeys } from './list.js';
import { rotate, type Step } from './rotate.js';

interface Options {
  dir: string;
  json?: boolean;
}

export function addKeysCommands(program: Command): void {
  const keys = program.command('keys').description('make, rotate and prune the keys in a key directory');
  const command = (name: string): Command =>
    keys
      .command(name)
      .option('--dir <directory>', "the folder that holds keys/, such as a stack's data directory", '.writ')
      .option('--json', 'print JSON');

  command('init')
    .description('make the keys that the directory lacks')
    .action(async ({ dir, json }: Options) => {
      const directory = new DataDirectory(dir);
      await ensureServiceKeys(directory);
      printKeys(directory, { json });
    });

  command('list')
    .description(
      'list the keys, and count the values under each master key (in the stack, or at WRIT_DATABASE_URL)',
    )
    .action(async ({ dir, json }: Options) => {
      const { storedCounts } = await import('./stored-counts.js');
      const directory = new DataDirectory(dir);
      printKeys(directory, { json, counts: await storedCounts(directory) });
    });

  command('rotate')
    .description('replace keys; running services follow their files')
    .addArgument(
      new Argument('<keys...>', "signing stands for all six services' keys").choices([
        'signing',
        ...KEY_NAMES,
      ]),
    )
    .addOption(
      new Option('--step <step>', 'take one step, where files reach the replicas at different times').choices(
        ['prepare', 'activate'],
      ),
    )
    .action(async (asked: (KeyName | 'signing')[], { dir, json, step }: Options & { step?: Step }) => {
      const names = [...new Set(asked.flatMap((name) => (name === 'signing' ? SERVICES : [name])))];
      const directory = new DataDirectory(dir);
      await rotate(directory, names, step);
      printKeys(directory, { names, json });
    });

  command('prune')
    .description('destroy previous keys that nothing needs any more')
    .addArgument(new Argument('<key>').choices(DECRYPTING))
    .option('--now', 'do not wait until they have been retired for 10 minutes')
    .action(async (name: DecryptingKey, { dir, json, now = false }: Options & { now?: boolean }) => {
      const { prune } = await import('./prune.js');
      const directory = new DataDirectory(dir);
      await prune(directory, name, now);
      printKeys(directory, { names: [name], json });
    });
}
