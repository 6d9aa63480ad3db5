import { Option, type Command } from 'commander';
import { EXTENSION_STATUSES, ExtensionRequest, type Extension } from '#contracts';
import { answerCommand, describeAnswer } from './answer-command.js';
import { action, dataCommand, report, type Output } from '../command.js';
import { loadWorkload } from '../grant-file.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describeExposure } from '../../output/phrases.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describe = ({ display, ...item }: Extension): string[] => [
  display.title,
  ...fields({
    Extension: item.id,
    Request: item.requestId,
    Status: item.status,
    Task: item.task,
    Purpose: display.purpose,
    'Task has met': describeExposure(display.exposure),
    Holds: display.holds,
    Adds: display.adds,
    Consequence: display.consequence,
    'Reason (unverified)': display.unverified.reason,
    Answered: item.answer && describeAnswer(item.answer),
    Expires: item.expiresAt,
    Fingerprint: item.fingerprint,
  }),
];

async function request(file: string, options: Output & { grant: string; id?: string }): Promise<void> {
  const { authority } = await loadWorkload(options.grant);
  report(options, await authority.extend(await readInput(file, ExtensionRequest), options.id), describe);
}

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().access.extension(id), describe);
}

const list = (options: ListOptions & { status?: Extension['status'] }): Promise<void> =>
  reportList(options, (query) => server().access.extensions(query), {
    EXTENSION: ({ id }) => id,
    STATUS: ({ status }) => status,
    EXPIRES: ({ expiresAt }) => expiresAt,
    REQUEST: ({ display }) => display.title,
  });

export function addExtensionCommands(program: Command): void {
  const extensions = program
    .command('extensions')
    .description('ask for more authority for a task, and answer');
  dataCommand(extensions, 'request', "ask the task's user for more")
    .argument(
      '<file>',
      'YAML or JSON: {permissions?, maxEffect?, reason?, validFor?}; - reads standard input',
    )
    .requiredOption('--grant <file>', 'the file that tasks create wrote')
    .option('--id <id>', 'the request id; sending the same one again shows the answer')
    .action(action(request));
  listCommand(extensions, 'list', 'list what your tasks have asked for')
    .addOption(new Option('--status <status>', 'only these').choices(EXTENSION_STATUSES))
    .action(action(list));
  dataCommand(extensions, 'show <id>', 'show a request and its fingerprint').action(action(show));
  answerCommand(
    extensions,
    'confirm',
    'give the task what it asked for',
    (id, vote) => server().access.confirmExtension(id, vote),
    describe,
  );
  answerCommand(
    extensions,
    'reject',
    'refuse a request',
    (id, vote) => server().access.rejectExtension(id, vote),
    describe,
  );
}
