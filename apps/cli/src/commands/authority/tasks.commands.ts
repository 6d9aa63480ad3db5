import type { Command } from 'commander';
import { DelegationRequest, TaskRequest } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { describeGrant, GRANT_COLUMNS, OUT, reportSaved } from '../../output/describe-grant.js';
import { loadWorkload, saveGrant } from '../grant-file.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';

async function createTask(file: string, options: Output & { out: string }): Promise<void> {
  const writ = server();
  const terms = await readInput(file, TaskRequest.omit({ key: true }));
  reportSaved(options, await saveGrant(options.out, () => writ.startTask(terms)));
}

async function delegate(file: string, options: Output & { grant: string; out: string }): Promise<void> {
  const parent = await loadWorkload(options.grant);
  const terms = await readInput(file, DelegationRequest.omit({ key: true }));
  reportSaved(options, await saveGrant(options.out, () => parent.delegate(terms)));
}

async function showTask(id: string, options: Output): Promise<void> {
  report(options, await server().task(id), ({ grants }) =>
    grants.flatMap((grant) => ['', ...describeGrant(grant)]).slice(1),
  );
}

const listTasks = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().tasks(query), { TASK: ({ task }) => task, ...GRANT_COLUMNS });

export function addTaskCommands(program: Command): void {
  const tasks = program.command('tasks').description('lend part of your authority to an agent');
  dataCommand(tasks, 'create', 'start a task, with a new key for its workload')
    .argument(
      '<file>',
      'YAML or JSON: {agent, integration, purpose, permissions, maxEffect, expiresIn, maxDepth?, …}; - reads standard input',
    )
    .requiredOption(...OUT)
    .action(action(createTask));
  dataCommand(tasks, 'show <task>', "show a task's grant and its delegations").action(action(showTask));
  listCommand(tasks, 'list', "list your and your services' tasks, or as an admin everyone's").action(
    action(listTasks),
  );

  dataCommand(program, 'delegate', 'hand part of a grant to another agent, with a new key')
    .argument('<file>', 'YAML or JSON: {agent, permissions, maxEffect, expiresIn, …}; - reads standard input')
    .requiredOption('--grant <file>', 'the grant to delegate from')
    .requiredOption(...OUT)
    .action(action(delegate));
}
