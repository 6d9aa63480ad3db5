import {
  ClientSecretRequest,
  decodeText,
  withoutBom,
  type ClientSecretItem,
  type PageQuery,
} from '#contracts';
import { fields } from '../../output/terminal.js';
import type { Command } from '../command.js';
import { readInput, STDIN, withFile } from '../input.js';
import { server } from '../server.js';

const SECRET = ['<name>', "the secret's name, by which a connector refers to it"] as const;

async function setSecret(
  name: string,
  { destination, file = STDIN }: { destination: string; file?: string },
) {
  const writ = server();
  if (file === STDIN && process.stdin.isTTY) {
    throw new Error(
      'Pipe the value in, or name a file with --file. Typed here, it would show on the screen.',
    );
  }
  // Editors and echo end a file with a line break, which is no part of the value.
  const value = await withFile(file, (bytes) => withoutBom(decodeText(bytes)).replace(/[\r\n]+$/, ''));
  return writ.putSecret(name, { value, destination });
}

const describeClient = (client: ClientSecretItem): string[] =>
  fields({
    Secret: client.name,
    'It goes to': [client.destination, ...client.endpoints],
    'Its tokens go to': client.tokenDestinations,
  });

export function addSecretCommands(program: Command): void {
  const secrets = program.subcommand('secrets', "set and list connectors' credentials");
  secrets
    .subcommand('set', 'store a secret, read from standard input or a file')
    .argument(...SECRET)
    .requiredOption('--destination <url>', 'the base URL outside which the secret is never sent')
    .option('--file <file>', 'read the value, or a certificate with its key in PEM, from this file')
    .prints(setSecret, ({ name, version, destination }) => [
      `Secret ${name} is at version ${version}, and goes only to ${destination}`,
    ]);
  secrets
    .subcommand('list', 'list secrets, without their values')
    .lists((query: PageQuery) => server().secrets(query), {
      NAME: 'name',
      VERSION: 'version',
      DESTINATION: 'destination',
    });

  const clients = program.subcommand('client-secrets', "set OAuth clients' secrets");
  clients
    .subcommand('set', 'store a client secret, and say where its tokens may go')
    .argument(...SECRET)
    .fileArgument('{value, destination, tokenDestinations, endpoints?}')
    .prints(
      async (name: string, file: string) =>
        server().connections.putClientSecret(name, await readInput(file, ClientSecretRequest)),
      describeClient,
    );
  clients
    .subcommand('show', 'show where a client secret and its tokens may go')
    .argument(...SECRET)
    .prints((name: string) => server().connections.clientSecret(name), describeClient);
}
