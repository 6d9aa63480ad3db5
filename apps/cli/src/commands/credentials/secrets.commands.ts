import type { Command } from 'commander';
import { decodeText, withoutBom } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { STDIN, withFile } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';

async function setSecret(name: string, options: Output & { destination: string; file?: string }) {
  const writ = server();
  const { destination, file = STDIN } = options;
  if (file === STDIN && process.stdin.isTTY) {
    throw new Error(
      'Pipe the value in, or name a file with --file. Typed here, it would show on the screen.',
    );
  }
  // Editors and echo end a file with a line break, which is no part of the value.
  const value = await withFile(file, (bytes) => withoutBom(decodeText(bytes)).replace(/[\r\n]+$/, ''));
  report(options, await writ.putSecret(name, { value, destination }), (secret) => [
    `Secret ${secret.name} is at version ${secret.version}, and goes only to ${secret.destination}`,
  ]);
}

const listSecrets = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().secrets(query), {
    NAME: ({ name }) => name,
    VERSION: ({ version }) => String(version),
    DESTINATION: ({ destination }) => destination,
  });

export function addSecretCommands(program: Command): void {
  const secrets = program.command('secrets').description("set and list connectors' credentials");
  dataCommand(secrets, 'set <name>', 'store a secret, read from standard input or a file')
    .requiredOption('--destination <url>', 'the base URL outside which it is never sent')
    .option('--file <file>', 'read the value, or a certificate with its key in PEM, from this file')
    .action(action(setSecret));
  listCommand(secrets, 'list', 'list secrets, without their values').action(action(listSecrets));
}
