import { GroupRequest, type Group, type PageQuery } from '#contracts';
import { fields } from '../../output/terminal.js';
import type { Command } from '../command.js';
import { readInput } from '../input.js';
import { server } from '../server.js';

const GROUP = ['<address>', "the group's own mail address"] as const;

const describeGroup = ({ address, revision, freezable, members }: Group): string[] =>
  fields({
    Group: address,
    Revision: String(revision),
    Freezable: freezable ? 'yes' : 'no',
    Members: members.length > 0 ? members : 'none',
  });

export function addGroupCommands(program: Command): void {
  const groups = program.subcommand('groups', 'say who is behind a mail address');
  groups
    .subcommand('put', "set a recipient group's members")
    .argument(...GROUP)
    .fileArgument('{members, freezable?}')
    .prints(
      async (address: string, file: string) =>
        server().groups.put(address, await readInput(file, GroupRequest)),
      describeGroup,
    );
  groups
    .subcommand('show', 'show a recipient group')
    .argument(...GROUP)
    .prints((address: string) => server().groups.get(address), describeGroup);
  groups
    .subcommand('list', 'list recipient groups')
    .lists((query: PageQuery) => server().groups.list(query), {
      GROUP: 'address',
      REVISION: 'revision',
      MEMBERS: ({ members }) => members.length,
    });
}
