import type { Command } from 'commander';
import { GroupRequest, type Group } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeGroup = ({ address, revision, freezable, members }: Group): string[] =>
  fields({
    Group: address,
    Revision: String(revision),
    Freezable: freezable ? 'yes' : 'no',
    Members: members.length > 0 ? members : 'none',
  });

async function put(address: string, file: string, options: Output): Promise<void> {
  report(options, await server().groups.put(address, await readInput(file, GroupRequest)), describeGroup);
}

async function show(address: string, options: Output): Promise<void> {
  report(options, await server().groups.get(address), describeGroup);
}

const list = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().groups.list(query), {
    GROUP: ({ address }) => address,
    REVISION: ({ revision }) => String(revision),
    MEMBERS: ({ members }) => String(members.length),
  });

export function addGroupCommands(program: Command): void {
  const groups = program.command('groups').description('say who is behind a mail address');
  dataCommand(groups, 'put', "set a recipient group's members")
    .argument('<address>', "the group's own address")
    .argument('<file>', 'YAML or JSON: {members, freezable?}; - reads standard input')
    .action(action(put));
  dataCommand(groups, 'show <address>', 'show a group').action(action(show));
  listCommand(groups, 'list', 'list groups').action(action(list));
}
