import { resolve } from 'node:path';
import { Option } from 'commander';
import { z } from 'zod';
import { requestMcpToken, type GrantProof } from '#client';
import { Grant, TaskRequest, type McpToken } from '#contracts';
import { PrivateJwk } from '#crypto';
import { jsonLines, remark } from '../../output/terminal.js';
import { entryOf } from '../../stack/installation.js';
import type { Command } from '../command.js';
import { GRANT_OPTION } from '../grant-file.js';
import { readInput, STDIN } from '../input.js';
import { server, serverUrl } from '../server.js';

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
  // Tries the grant, so that a fault shows now and not later in the MCP client's log.
  await requestMcpToken(url, await proofIn(grant));
  return {
    type: 'stdio',
    command: process.execPath,
    args: [entryOf('cli'), 'mcp', 'bridge', '--grant', resolve(grant)],
    env: { WRIT_URL: url },
  };
}

async function config(options: ConfigOptions): Promise<object> {
  return { mcpServers: { [options.name]: await (options.stdio ? overStdio : overHttp)(options) } };
}

async function runBridge({ grant }: { grant: string }): Promise<void> {
  if (grant === STDIN) throw new Error('Standard input carries MCP, so --grant must be a file.');
  // Imported here, because the MCP SDK is slow to load and no other command needs it.
  const { bridge } = await import('./mcp-bridge.js');
  await bridge(serverUrl(), await proofIn(grant));
}

export function addMcpCommands(program: Command): void {
  const mcp = program.subcommand('mcp', 'let an MCP client act under a grant');
  mcp
    .subcommand('config', 'print the JSON to paste into an MCP client')
    .addOption(
      new Option('--task <file>', 'start a task on the terms in this file, as for tasks create').conflicts(
        'grant',
      ),
    )
    .option(...GRANT_OPTION)
    .addOption(
      new Option('--stdio', 'have the client run mcp bridge, which lasts as long as the grant').conflicts([
        'task',
        'validFor',
      ]),
    )
    .option('--valid-for <duration>', 'how long the token lasts: 1h by default, 12h at most')
    .option('--name <name>', "the server's name in the client", 'writ')
    .prints(config, jsonLines);
  mcp
    .subcommand('bridge', "serve Writ's MCP server on standard input and output")
    .requiredOption(...GRANT_OPTION)
    .runs(runBridge);
}
