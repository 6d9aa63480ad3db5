import type { Command } from 'commander';
import { AgentRequest, UserRequest, type Agent, type Reviewed, type User } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { readInput } from '../input.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { describePermissions, listed } from '../../output/phrases.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

const stateOf = ({ active }: User | Agent): string => (active ? 'active' : 'disabled');

const describeUser = (user: Reviewed<User>): string[] =>
  fields({
    User: user.id,
    State: stateOf(user),
    Kind: user.kind,
    Owner: user.owner,
    Roles: listed(user.roles),
    May: describePermissions(user.permissions),
    Risk: user.risk,
    Revoked: user.revokedAt,
    'Sessions revoked': user.sessionsRevokedAt,
    Teams: user.conferred && listed(user.conferred.teams),
    'Roles by team': user.conferred && listed(user.conferred.roles),
    'May by team': user.conferred && describePermissions(user.conferred.permissions),
    'Matches nothing yet': user.unmatched,
  });

const describeAgent = (agent: Reviewed<Agent>): string[] =>
  fields({
    Agent: agent.id,
    State: stateOf(agent),
    Owner: agent.owner,
    'Delegates to': listed(agent.delegatesTo),
    Capabilities: agent.capabilities.length > 0 ? listed(agent.capabilities) : undefined,
    May: describePermissions(agent.permissions),
    Risk: agent.risk,
    'Matches nothing yet': agent.unmatched,
  });

async function putUser(id: string, file: string, options: Output): Promise<void> {
  report(options, await server().putUser(id, await readInput(file, UserRequest)), describeUser);
}

async function showUser(id: string, options: Output): Promise<void> {
  report(options, await server().user(id), describeUser);
}

async function clearUserRisk(id: string, options: Output): Promise<void> {
  report(options, await server().directory.clearUserRisk(id), describeUser);
}

const listUsers = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().users(query), {
    USER: ({ id }) => id,
    STATE: stateOf,
    KIND: ({ kind }) => kind,
    ROLES: ({ roles, conferred }) => listed([...new Set([...roles, ...(conferred?.roles ?? [])])]),
  });

async function putAgent(id: string, file: string, options: Output): Promise<void> {
  report(options, await server().putAgent(id, await readInput(file, AgentRequest)), describeAgent);
}

async function showAgent(id: string, options: Output): Promise<void> {
  report(options, await server().agent(id), describeAgent);
}

async function clearAgentRisk(id: string, options: Output): Promise<void> {
  report(options, await server().directory.clearAgentRisk(id), describeAgent);
}

const listAgents = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().agents(query), {
    AGENT: ({ id }) => id,
    STATE: stateOf,
    OWNER: ({ owner }) => owner,
    'DELEGATES TO': ({ delegatesTo }) => listed(delegatesTo),
  });

export function addIdentityCommands(program: Command): void {
  const users = program.command('users').description('say what each user may do');
  dataCommand(users, 'put <id>', 'create or replace a user')
    .argument('<file>', 'YAML or JSON: {active, permissions, roles?, kind?, owner?}; - reads standard input')
    .action(action(putUser));
  dataCommand(users, 'show <id>', 'show a user').action(action(showUser));
  dataCommand(users, 'clear-risk <id>', 'clear the risk that was signalled for a user').action(
    action(clearUserRisk),
  );
  listCommand(users, 'list', 'list users').action(action(listUsers));

  const agents = program.command('agents').description('say what each agent may do');
  dataCommand(agents, 'put <id>', 'create or replace an agent')
    .argument(
      '<file>',
      'YAML or JSON: {active, owner, permissions, delegatesTo?, capabilities?}; - reads standard input',
    )
    .action(action(putAgent));
  dataCommand(agents, 'show <id>', 'show an agent').action(action(showAgent));
  dataCommand(agents, 'clear-risk <id>', 'clear the risk that was signalled for an agent').action(
    action(clearAgentRisk),
  );
  listCommand(agents, 'list', 'list agents').action(action(listAgents));
}
