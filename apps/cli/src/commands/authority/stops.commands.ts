import { Argument, type Command } from 'commander';
import { STOP_KINDS, type StopRequest, type StopStatus } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { listed } from '../../output/phrases.js';
import { server } from '../server.js';
import { describeInFlight, whenSettled } from '../settlement.js';
import { fields } from '../../output/terminal.js';

const describeStop = (stop: StopStatus): string[] =>
  fields({
    Stopped: `the agents of ${stop.kind} ${stop.target}`,
    Agents: listed(stop.agents.map(({ id }) => id)),
    Reason: stop.reason,
    By: `${stop.by} at ${stop.at}`,
    Stop: stop.id,
    'In flight': describeInFlight(stop),
  });

async function stopAgents(
  kind: StopRequest['kind'],
  target: string | undefined,
  options: Output & { reason: string },
) {
  const { directory } = server();
  const { id } = await directory.stopAgents({ kind, id: target, reason: options.reason });
  report(
    options,
    await whenSettled({ noun: 'stop', command: 'stops', id }, () => directory.stop(id)),
    describeStop,
  );
}

async function showStop(id: string, options: Output): Promise<void> {
  report(options, await server().directory.stop(id), describeStop);
}

const listStops = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().directory.stops(query), {
    STOP: ({ id }) => id,
    AT: ({ at }) => at,
    STATE: ({ settled }) => (settled ? 'settled' : 'settling'),
    KIND: ({ kind }) => kind,
    TARGET: ({ target }) => target,
    AGENTS: ({ agents }) => String(agents.length),
  });

export function addStopCommands(program: Command): void {
  dataCommand(program, 'stop', 'stop agents in bulk, and list the effects that were already in flight')
    .addArgument(new Argument('<kind>', 'what the agents have in common').choices(STOP_KINDS))
    .argument('[id]', 'the owner or the connector')
    .requiredOption('--reason <text>', 'why, for the record')
    .action(action(stopAgents));

  const stops = program.command('stops').description('look at bulk stops');
  listCommand(stops, 'list', 'list stops').action(action(listStops));
  dataCommand(stops, 'show <stop>', 'show a stop and what was in flight').action(action(showStop));
}
