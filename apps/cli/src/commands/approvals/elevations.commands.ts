import { Option, type Command } from 'commander';
import {
  ELEVATION_STATUSES,
  ElevationRequest,
  type ElevationItem,
  type ElevationQuery,
  type Reviewed,
} from '#contracts';
import { answerCommand, describeAnswer } from './answer-command.js';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describe = ({ display, ...item }: Reviewed<ElevationItem>): string[] => [
  display.title,
  ...fields({
    Elevation: item.id,
    Status: item.status,
    Adds: display.adds,
    'Matches nothing yet': item.unmatched,
    'Reason (unverified)': display.unverified.reason,
    Answered: item.answer && describeAnswer(item.answer),
    Revocation: item.revocation,
    Expires: item.expiresAt,
    Fingerprint: item.fingerprint,
  }),
];

async function request(file: string, options: Output): Promise<void> {
  report(options, await server().access.requestElevation(await readInput(file, ElevationRequest)), describe);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().access.elevation(id), describe);
}

async function end(id: string, options: Output): Promise<void> {
  report(options, await server().access.endElevation(id), describe);
}

const list = (options: ListOptions & Pick<ElevationQuery, 'status' | 'agent'>): Promise<void> =>
  reportList(options, (query) => server().access.elevations(query), {
    ELEVATION: ({ id }) => id,
    STATUS: ({ status }) => status,
    EXPIRES: ({ expiresAt }) => expiresAt,
    REQUEST: ({ display }) => display.title,
  });

export function addElevationCommands(program: Command): void {
  const elevations = program.command('elevations').description('give an agent more permissions for a while');
  dataCommand(elevations, 'request', 'ask an administrator to elevate an agent')
    .argument(
      '<file>',
      'YAML or JSON: {agent, permissions, expiresIn, reason, task?}; - reads standard input',
    )
    .action(action(request));
  listCommand(elevations, 'list', 'list elevations and requests for them')
    .addOption(new Option('--status <status>', 'only these').choices(ELEVATION_STATUSES))
    .option('--agent <id>', "only this agent's")
    .action(action(list));
  dataCommand(elevations, 'show <id>', 'show an elevation and its fingerprint').action(action(show));
  answerCommand(
    elevations,
    'approve',
    "approve someone else's request",
    (id, vote) => server().access.approveElevation(id, vote),
    describe,
  );
  answerCommand(
    elevations,
    'reject',
    'refuse a request',
    (id, vote) => server().access.rejectElevation(id, vote),
    describe,
  );
  dataCommand(elevations, 'end <id>', 'cancel a request, or revoke an elevation').action(action(end));
}
