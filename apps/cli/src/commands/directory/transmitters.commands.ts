import type { Command } from 'commander';
import { TransmitterRequest, type Transmitter } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { listed } from '../../output/phrases.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeTransmitter = ({ id, issuer, audience, keys, endpoint }: Transmitter): string[] =>
  fields({
    Transmitter: id,
    Issuer: issuer,
    Audience: audience,
    Keys: listed(keys.map(({ kid, kty }) => kid ?? kty)),
    'Pushes to': server().url + endpoint,
  });

async function putTransmitter(id: string, file: string, options: Output): Promise<void> {
  const transmitter = await readInput(file, TransmitterRequest);
  report(options, await server().directory.putTransmitter(id, transmitter), describeTransmitter);
}

async function showTransmitter(id: string, options: Output): Promise<void> {
  report(options, await server().directory.transmitter(id), describeTransmitter);
}

async function deleteTransmitter(id: string, options: Output): Promise<void> {
  report(options, await server().directory.deleteTransmitter(id), () => [`Transmitter ${id} is deleted.`]);
}

const listTransmitters = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().directory.transmitters(query), {
    TRANSMITTER: ({ id }) => id,
    ISSUER: ({ issuer }) => issuer,
    AUDIENCE: ({ audience }) => audience,
  });

export function addTransmitterCommands(program: Command): void {
  const transmitters = program.command('transmitters').description('say who may push CAEP events');
  dataCommand(transmitters, 'put <id>', 'create or replace a transmitter')
    .argument('<file>', 'YAML or JSON: {issuer, audience, keys}; - reads standard input')
    .action(action(putTransmitter));
  dataCommand(transmitters, 'show <id>', 'show a transmitter').action(action(showTransmitter));
  listCommand(transmitters, 'list', 'list transmitters').action(action(listTransmitters));
  dataCommand(transmitters, 'delete <id>', 'take no more events from it').action(action(deleteTransmitter));
}
