import type { ConnectionItem, ConnectionQuery, ConnectLink } from '#contracts';
import { report, type Output } from '../../output/report.js';
import { fields, remark } from '../../output/terminal.js';
import type { Command } from '../command.js';
import { describeInFlightBriefly, settlementOf } from '../in-flight.js';
import { readLine } from '../input.js';
import { server } from '../server.js';

const CONNECTOR = ['<connector>', 'the id of the connector at which you have an account'] as const;
const CONNECTION = ['<connection>', "the connection's id"] as const;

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

/** The address holds an authorization code. It is read from standard input, to keep it out of the shell's history. */
async function finish(): Promise<ConnectionItem> {
  const { connections } = server();
  remark('Paste the address that your browser ended at:');
  const address = (await readLine()).trim();
  if (address === '') throw new Error('Nothing was pasted. Go on with: writ connections finish');
  return connections.finish(address);
}

async function connect(connector: string): Promise<ConnectionItem> {
  remark(...describeLink(await server().connections.start(connector)), '');
  return finish();
}

async function disconnect(id: string, options: Output & { reason?: string }): Promise<void> {
  const made = await server().connections.disconnect(id, options.reason);
  report(options, await settlementOf('disconnection', made), (settled) =>
    fields({ Disconnected: id, Revocation: settled.id, 'In flight': describeInFlightBriefly(settled) }),
  );
}

export function addConnectionCommands(program: Command): void {
  const connections = program.subcommand('connections', 'let your agents use your own accounts');
  connections
    .subcommand('connect', 'connect an account: start and finish in one command')
    .argument(...CONNECTOR)
    .prints(connect, describeConnection);
  connections
    .subcommand('start', 'print the link at which you sign in to your account')
    .argument(...CONNECTOR)
    .prints((connector: string) => server().connections.start(connector), describeLink);
  connections
    .subcommand(
      'finish',
      'finish connecting: read from standard input the address that your browser ended at',
    )
    .prints(finish, describeConnection);
  connections
    .subcommand('list', "list your connections, or as an admin everyone's")
    .option('--connector <id>', 'only connections to this connector')
    .option('--user <id>', "only this user's connections")
    .lists((query: ConnectionQuery) => server().connections.list(query), {
      CONNECTION: 'id',
      STATUS: 'status',
      USER: 'user',
      CONNECTOR: 'connector',
      CONNECTED: 'connectedAt',
    });
  connections
    .subcommand('show', 'show a connection')
    .argument(...CONNECTION)
    .prints((id: string) => server().connections.get(id), describeConnection);
  connections
    .subcommand('disconnect', 'end a connection, and list the effects that were already in flight')
    .argument(...CONNECTION)
    .option('--reason <text>', 'why it is ended, kept in the audit')
    .reports(disconnect);
}
