import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { z } from 'zod';
import { requestMcpToken, type GrantProof } from '#client';
import { Grant, TaskRequest, type McpToken } from '#contracts';
import { PrivateJwk } from '#crypto';
import { entryOf } from '../../stack/installation.js';
import { action, dataCommand } from '../command.js';
import { readInput, STDIN } from '../input.js';
import { server, serverUrl } from '../server.js';
import { jsonLines, print, remark } from '../../output/terminal.js';

const GrantFile = z.object({ grant: Grant.pick({ id: true }), key: PrivateJwk });

interface ConfigOptions {
  task?: string;
  grant?: string;
  stdio?: true;
  validFor?: string;
  name: string;
}

async function proofIn(file: string): Promise<GrantProof> {
  const { grant, key } = await readInput(file, GrantFile);
  return { grant: { id: grant.id, key } };
}

async function tokenFor({ task, grant, validFor = '1h' }: ConfigOptions): Promise<McpToken> {
  if (grant !== undefined) return requestMcpToken(serverUrl(), await proofIn(grant), validFor);
  if (task === undefined) throw new Error('Give --task to start a task, or --grant to use one.');
  return server().mcp.startTask(await readInput(task, TaskRequest.omit({ key: true })), validFor);
}

async function overHttp(options: ConfigOptions): Promise<object> {
  const { resource, token, expiresAt, grant, unmatched = [] } = await tokenFor(options);
  for (const name of unmatched) remark(`Matches nothing yet: ${name}`);
  remark(`The token is a secret. It stands for the grant ${grant.id} until ${expiresAt}.`);
  return { type: 'http', url: resource, headers: { Authorization: `Bearer ${token}` } };
}

async function overStdio({ grant }: ConfigOptions): Promise<object> {
  if (grant === undefined || grant === STDIN) {
    throw new Error('--stdio needs --grant with a file, such as the one that writ tasks create writes.');
  }
  const url = serverUrl();
  // A fault shows here, and not later in a client's log.
  await requestMcpToken(url, await proofIn(grant));
  return {
    type: 'stdio',
    command: process.execPath,
    args: [entryOf('cli'), 'mcp', 'bridge', '--grant', resolve(grant)],
    env: { WRIT_URL: url },
  };
}

async function config(options: ConfigOptions): Promise<void> {
  const entry = await (options.stdio ? overStdio : overHttp)(options);
  print(jsonLines({ mcpServers: { [options.name]: entry } }));
}

async function runBridge({ grant }: { grant: string }): Promise<void> {
  if (grant === STDIN) throw new Error('Standard input carries MCP, so --grant must be a file.');
  // Loaded late, so that no other command pays for the SDK.
  const { bridge } = await import('./mcp-bridge.js');
  await bridge(serverUrl(), await proofIn(grant));
}

export function addMcpCommands(program: Command): void {
  const mcp = program.command('mcp').description('let an MCP client act under a grant');
  dataCommand(mcp, 'config', 'print the JSON to paste into an MCP client')
    .addOption(
      new Option('--task <file>', 'start a task on these terms, as for tasks create').conflicts('grant'),
    )
    .option('--grant <file>', 'use the grant that tasks create or delegate wrote')
    .addOption(
      new Option('--stdio', 'run the bridge, which lasts as long as the grant').conflicts([
        'task',
        'validFor',
      ]),
    )
    .option('--valid-for <duration>', 'how long the token lasts: 1h by default, 12h at most')
    .option('--name <name>', "the server's name in the client", 'writ')
    .action(action(config));
  mcp
    .command('bridge')
    .description("serve Writ's MCP server on standard input and output")
    .requiredOption('--grant <file>', 'the file that tasks create or delegate wrote')
    .action(action(runBridge));
}
