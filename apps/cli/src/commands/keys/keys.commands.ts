import { SERVICES } from '#contracts';
import { DataDirectory } from '../../stack/data-directory.js';
import { ensureServiceKeys } from '../../stack/keys.js';
import type { Command } from '../command.js';
import { DECRYPTING, KEY_NAMES, type DecryptingKey, type KeyName } from './key-files.js';
import { printKeys } from './list.js';
import { rotate, type Step } from './rotate.js';

interface Options {
  dir: string;
  json?: boolean;
}

export function addKeyCommands(program: Command): void {
  const keys = program.subcommand('keys', 'make, rotate and prune the keys in a key directory');
  const command = (name: string, description: string): Command =>
    keys
      .subcommand(name, description)
      .option('--dir <directory>', "the folder that holds keys/, such as a stack's data directory", '.writ')
      .option('--json', 'print JSON');

  command('init', 'make the keys that the directory lacks').action(async ({ dir, json }: Options) => {
    const directory = new DataDirectory(dir);
    await ensureServiceKeys(directory);
    printKeys(directory, { json });
  });

  command(
    'list',
    'list the keys, and count the values under each master key (in the stack, or at WRIT_DATABASE_URL)',
  ).action(async ({ dir, json }: Options) => {
    const { storedCounts } = await import('./stored-counts.js');
    const directory = new DataDirectory(dir);
    printKeys(directory, { json, counts: await storedCounts(directory) });
  });

  command('rotate', 'replace keys; running services take up the new files by themselves')
    .choiceArgument('<keys...>', "the keys to replace; signing stands for all six services' keys", [
      'signing',
      ...KEY_NAMES,
    ])
    .choiceOption('--step <step>', 'take only this step, where files reach the replicas at different times', [
      'prepare',
      'activate',
    ])
    .action(async (asked: (KeyName | 'signing')[], { dir, json, step }: Options & { step?: Step }) => {
      const names = [...new Set(asked.flatMap((name) => (name === 'signing' ? SERVICES : [name])))];
      const directory = new DataDirectory(dir);
      await rotate(directory, names, step);
      printKeys(directory, { names, json });
    });

  command('prune', 'destroy previous keys that nothing needs any more')
    .choiceArgument('<key>', 'the key whose previous versions to destroy', DECRYPTING)
    .option('--now', 'do not wait until they have been retired for 10 minutes')
    .action(async (name: DecryptingKey, { dir, json, now = false }: Options & { now?: boolean }) => {
      const { prune } = await import('./prune.js');
      const directory = new DataDirectory(dir);
      await prune(directory, name, now);
      printKeys(directory, { names: [name], json });
    });
}
