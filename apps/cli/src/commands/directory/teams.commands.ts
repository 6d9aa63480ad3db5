import type { Command } from 'commander';
import { TeamRequest, type Reviewed, type TeamDetail } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describePermissions, listed } from '../../output/phrases.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const describeTeam = (team: Reviewed<TeamDetail>): string[] =>
  fields({
    Team: team.id,
    Name: team.displayName,
    'External id': team.externalId,
    Members: listed(team.members),
    Roles: listed(team.roles),
    May: describePermissions(team.permissions),
    'Matches nothing yet': team.unmatched,
  });

async function putTeam(id: string, file: string, options: Output): Promise<void> {
  report(options, await server().directory.putTeam(id, await readInput(file, TeamRequest)), describeTeam);
}

async function showTeam(id: string, options: Output): Promise<void> {
  report(options, await server().directory.team(id), describeTeam);
}

const listTeams = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().directory.teams(query), {
    TEAM: ({ id }) => id,
    NAME: ({ displayName }) => displayName,
    ROLES: ({ roles }) => listed(roles),
    SCOPES: ({ permissions }) => listed([...new Set(permissions.flatMap(({ scopes }) => scopes))]),
  });

export function addTeamCommands(program: Command): void {
  const teams = program.command('teams').description("say what the identity provider's groups confer");
  dataCommand(teams, 'put <id>', 'map a SCIM group to permissions and approval roles')
    .argument('<file>', 'YAML or JSON: {permissions, roles?}; - reads standard input')
    .action(action(putTeam));
  dataCommand(teams, 'show <id>', 'show a team and its members').action(action(showTeam));
  listCommand(teams, 'list', 'list SCIM groups and what they confer').action(action(listTeams));
}
