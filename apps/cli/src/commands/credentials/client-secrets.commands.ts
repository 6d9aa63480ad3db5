import type { Command } from 'commander';
import { ClientSecretRequest, type ClientSecretItem } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeClient = (client: ClientSecretItem): string[] =>
  fields({
    Secret: client.name,
    'It goes to': [client.destination, ...client.endpoints],
    'Its tokens go to': client.tokenDestinations,
  });

async function setClient(name: string, file: string, options: Output): Promise<void> {
  const { connections } = server();
  const secret = await readInput(file, ClientSecretRequest);
  report(options, await connections.putClientSecret(name, secret), describeClient);
}

async function showClient(name: string, options: Output): Promise<void> {
  report(options, await server().connections.clientSecret(name), describeClient);
}

export function addClientSecretCommands(program: Command): void {
  const clients = program.command('client-secrets').description("set OAuth clients' secrets");
  dataCommand(clients, 'set <name>', 'store a client secret, and say where its tokens may go')
    .argument(
      '<file>',
      'YAML or JSON: {value, destination, tokenDestinations, endpoints?}; - reads standard input',
    )
    .action(action(setClient));
  dataCommand(clients, 'show <name>', 'show where a client secret and its tokens may go').action(
    action(showClient),
  );
}
