import type { Command } from 'commander';
import { generateWorkloadKey, Workload } from '#client';
import { ScheduleRequest } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { describeGrant, GRANT_COLUMNS, OUT, reportSaved } from '../../output/describe-grant.js';
import { loadWorkload, saveGrant } from '../grant-file.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server, serverUrl } from '../server.js';

async function create(file: string, options: Output & { out: string }): Promise<void> {
  const { access } = server();
  const terms = await readInput(file, ScheduleRequest.omit({ key: true }));
  reportSaved(options, await saveGrant(options.out, () => access.startSchedule(terms)));
}

async function run(options: Output & { grant: string; out: string }): Promise<void> {
  const { authority } = await loadWorkload(options.grant);
  const { publicKey: key, privateKey } = await generateWorkloadKey();
  const start = async () => Workload.receive(serverUrl(), await authority.createRun({ key }), privateKey);
  reportSaved(options, await saveGrant(options.out, start));
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().access.schedule(id), describeGrant);
}

const list = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().access.schedules(query), {
    SCHEDULE: ({ id }) => id,
    EVERY: ({ schedule }) => schedule?.every ?? '',
    ...GRANT_COLUMNS,
  });

const listRuns = (id: string, options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().access.runs(id, query), {
    TASK: ({ task }) => task,
    STARTED: ({ createdAt }) => createdAt,
    EXPIRES: ({ expiresAt }) => expiresAt,
  });

export function addScheduleCommands(program: Command): void {
  const schedules = program.command('schedules').description('lend authority for work that recurs');
  dataCommand(schedules, 'create', 'create a schedule, with a new key for its scheduler')
    .argument(
      '<file>',
      'YAML or JSON: a task with schedule: {every, runFor, runs?, limits?}; - reads standard input',
    )
    .requiredOption(...OUT)
    .action(action(create));
  dataCommand(schedules, 'run', 'start a run, with a new key for its workload')
    .requiredOption('--grant <file>', 'the file that schedules create wrote')
    .requiredOption(...OUT)
    .action(action(run));
  dataCommand(schedules, 'show <schedule>', 'show a schedule').action(action(show));
  listCommand(schedules, 'list', "list your schedules, or as an admin everyone's").action(action(list));
  listCommand(schedules, 'runs <schedule>', "list a schedule's runs").action(action(listRuns));
}
