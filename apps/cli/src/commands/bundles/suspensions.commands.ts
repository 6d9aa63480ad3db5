import type { Command } from 'commander';
import {
  isJsonObject,
  type Json,
  type LiftRequest,
  type SuspensionQuery,
  type ToolSuspension,
} from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields } from '../../output/terminal.js';

/** Each value that differs, by its path. */
function differences(path: string, before: Json | undefined, after: Json | undefined): string[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const old = new Map(Object.entries(before));
    const fresh = new Map(Object.entries(after));
    return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((name) =>
      differences(`${path}.${name}`, old.get(name), fresh.get(name)),
    );
  }
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const line = (sign: string, value: Json | undefined): string[] =>
    value === undefined ? [] : [`${sign} ${path}: ${JSON.stringify(value)}`];
  return [...line('-', before), ...line('+', after)];
}

const statusOf = ({ status, current }: ToolSuspension): string =>
  current ? status : `${status}, and since replaced in the bundle`;

function describe(suspension: ToolSuspension): string[] {
  const { id, tool, connector, suspendedAt, pinned, offered, accepted, lifted } = suspension;
  const changes = (['description', 'inputSchema'] as const).flatMap((part) =>
    differences(part, pinned[part], offered?.[part]),
  );
  return [
    ...fields({
      Suspension: id,
      Tool: `${tool}, of ${connector}`,
      Status: statusOf(suspension),
      Since: suspendedAt,
      Pinned: pinned.pin,
      Offered: offered?.pin ?? 'the server no longer lists it',
      Accepted: accepted,
      Lifted: lifted && `by ${lifted.by} at ${lifted.at}${lifted.comment ? `: ${lifted.comment}` : ''}`,
    }),
    ...(offered ? ['', 'The bundle (-), and what the server wrote (+):', ...changes] : []),
  ];
}

const list = (options: ListOptions & Pick<SuspensionQuery, 'status' | 'tool'>): Promise<void> =>
  reportList(options, (query) => server().suspensions.list(query), {
    ID: ({ id }) => id,
    TOOL: ({ tool }) => tool,
    SINCE: ({ suspendedAt }) => suspendedAt,
    STATUS: statusOf,
  });

async function show(id: string, options: Output): Promise<void> {
  report(options, await server().suspensions.get(id), describe);
}

async function lift(id: string, { json, ...request }: Output & LiftRequest): Promise<void> {
  report({ json }, await server().suspensions.lift(id, request), describe);
}

export function addSuspensionCommands(program: Command): void {
  const suspensions = program
    .command('suspensions')
    .description('review MCP tools that their servers changed');
  listCommand(suspensions, 'list', 'list suspensions')
    .option('--status <status>', 'suspended or lifted')
    .option('--tool <name>', 'only those of this tool')
    .action(action(list));
  dataCommand(suspensions, 'show <id>', 'show what changed').action(action(show));
  dataCommand(suspensions, 'lift <id>', 'let the tool be called again')
    .option('--accept <pin>', 'allow the offered definition too, by the pin that show printed')
    .option('--comment <text>', 'for the record')
    .action(action(lift));
}
