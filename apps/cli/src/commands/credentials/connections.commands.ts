import type { Command } from 'commander';
import type { ConnectionItem, ConnectionQuery, ConnectLink } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readLine } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { describeInFlightBriefly, settlementOf } from '../settlement.js';
import { fields, remark } from '../../output/terminal.js';

const describeLink = (link: ConnectLink): string[] =>
  fields({
    Connector: link.connector,
    'Tokens go to': link.destination,
    Scopes: link.scopes,
    Open: link.url,
    Before: link.expiresAt,
  });

const describeConnection = ({ disconnection, ...connection }: ConnectionItem): string[] =>
  fields({
    Connection: connection.id,
    Status: connection.status,
    User: connection.user,
    Connector: connection.connector,
    Issuer: connection.issuer,
    'Tokens go to': connection.destination,
    Scopes: connection.scopes,
    Connected: connection.connectedAt,
    Disconnected: disconnection && `by ${disconnection.by} at ${disconnection.at}: ${disconnection.reason}`,
    'At the issuer': disconnection?.downstream,
  });

/** Not an argument, so that the code in it reaches no shell history. */
async function finish(options: Output): Promise<void> {
  const { connections } = server();
  remark('Paste the address that your browser ended at:');
  const address = (await readLine()).trim();
  if (address === '') throw new Error('Nothing was pasted. Go on with: writ connections finish');
  report(options, await connections.finish(address), describeConnection);
}

async function connect(connector: string, options: Output): Promise<void> {
  remark(...describeLink(await server().connections.start(connector)), '');
  await finish(options);
}

async function start(connector: string, options: Output): Promise<void> {
  report(options, await server().connections.start(connector), describeLink);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().connections.get(id), describeConnection);
}

const list = (options: ListOptions & Partial<ConnectionQuery>): Promise<void> =>
  reportList(options, (query) => server().connections.list(query), {
    CONNECTION: ({ id }) => id,
    STATUS: ({ status }) => status,
    USER: ({ user }) => user,
    CONNECTOR: ({ connector }) => connector,
    CONNECTED: ({ connectedAt }) => connectedAt,
  });

async function disconnect(id: string, options: Output & { reason?: string }): Promise<void> {
  const writ = server();
  const { id: revocation } = await writ.connections.disconnect(id, options.reason);
  const settled = await settlementOf(writ, 'disconnection', revocation);
  report(options, settled, () =>
    fields({
      Disconnected: id,
      Revocation: revocation,
      'In flight': describeInFlightBriefly(settled),
    }),
  );
}

export function addConnectionCommands(program: Command): void {
  const connections = program.command('connections').description('let your agents use your own accounts');
  dataCommand(connections, 'connect <connector>', 'start, and then finish').action(action(connect));
  dataCommand(connections, 'start <connector>', 'print the link at which you sign in').action(action(start));
  dataCommand(
    connections,
    'finish',
    'read from standard input the address that your browser ended at',
  ).action(action(finish));
  listCommand(connections, 'list', "list your connections, or as an admin everyone's")
    .option('--connector <id>', 'only those to this connector')
    .option('--user <id>', "only this user's")
    .action(action(list));
  dataCommand(connections, 'show <connection>', 'show a connection').action(action(show));
  dataCommand(
    connections,
    'disconnect <connection>',
    'end it, and list the effects that were already in flight',
  )
    .option('--reason <text>', 'why, for the record')
    .action(action(disconnect));
}
