import {
  isJsonObject,
  type Json,
  type LiftRequest,
  type SuspensionQuery,
  type ToolSuspension,
} from '#contracts';
import { fields } from '../../output/terminal.js';
import type { Command } from '../command.js';
import { server } from '../server.js';

const SUSPENSION = ['<id>', "the suspension's id"] as const;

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

export function addSuspensionCommands(program: Command): void {
  const suspensions = program.subcommand('suspensions', 'review MCP tools that their servers changed');
  suspensions
    .subcommand('list', 'list suspensions of tools')
    .option('--status <status>', 'only those with this status: suspended or lifted')
    .option('--tool <name>', "only this tool's suspensions")
    .lists((query: SuspensionQuery) => server().suspensions.list(query), {
      ID: 'id',
      TOOL: 'tool',
      SINCE: 'suspendedAt',
      STATUS: statusOf,
    });
  suspensions
    .subcommand('show', 'show what the server changed in a suspended tool')
    .argument(...SUSPENSION)
    .prints((id: string) => server().suspensions.get(id), describe);
  suspensions
    .subcommand('lift', 'let a suspended tool be called again')
    .argument(...SUSPENSION)
    .option('--accept <pin>', "allow the server's new definition too, by the pin that show printed")
    .option('--comment <text>', 'why it is lifted, kept in the audit')
    .prints((id: string, request: LiftRequest) => server().suspensions.lift(id, request), describe);
}
