import type { Command } from 'commander';
import { DiscoveryRequest, NarrowingRequest, type Introspection } from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { describeGrant } from '../../output/describe-grant.js';
import { loadWorkload } from '../grant-file.js';
import { readInput } from '../input.js';
import { describePermissions, describeReason, listed } from '../../output/phrases.js';
import { fields, table } from '../../output/terminal.js';

const NOT_ACTIVE = 2;
const GRANT = ['--grant <file>', 'the file that holds the grant and its key'] as const;

type Options = Output & { grant: string };

const describeIntrospection = (now: Introspection): string[] =>
  fields({
    Active: now.active ? 'yes' : 'no',
    Reason: now.reason && describeReason(now.reason),
    Chain: now.chain.map(({ id, actor }) => `${actor} (${id})`),
    May: describePermissions(now.permissions),
    'Max effect': now.maxEffect,
    Tools: now.tools.length > 0 ? now.tools.map(({ name, category }) => `${name} (${category})`) : 'none',
    Expires: now.expiresAt,
    Bundle: `version ${now.bundleVersion}`,
  });

async function introspect(options: Options): Promise<void> {
  const answer = await (await loadWorkload(options.grant)).authority.introspect();
  report(options, answer, describeIntrospection);
  if (!answer.active) process.exitCode = NOT_ACTIVE;
}

async function narrow(file: string, options: Options): Promise<void> {
  const { authority } = await loadWorkload(options.grant);
  const { permissions } = await readInput(file, NarrowingRequest);
  report(options, await authority.narrow(permissions), describeGrant);
}

async function discover(file: string | undefined, options: Options): Promise<void> {
  const { authority } = await loadWorkload(options.grant);
  const items = await authority.discover(file === undefined ? {} : await readInput(file, DiscoveryRequest));
  const rows = items.map(({ agent, capabilities, tools }) => [agent, listed(capabilities), listed(tools)]);
  report(options, { items, next: null }, () =>
    rows.length === 0 ? ['None.'] : table([['AGENT', 'CAPABILITIES', 'TOOLS'], ...rows]),
  );
}

export function addGrantCommands(program: Command): void {
  dataCommand(program, 'introspect', 'show what a grant amounts to now, and the tools that it can call')
    .requiredOption(...GRANT)
    .addHelpText('after', `\nExits with ${NOT_ACTIVE} if the grant is not active.`)
    .action(action(introspect));
  dataCommand(program, 'narrow', 'shrink a grant for good')
    .argument('<file>', 'YAML or JSON: {permissions}, those to keep; - reads standard input')
    .requiredOption(...GRANT)
    .action(action(narrow));
  dataCommand(program, 'discover', 'find capable, healthy agents that a grant could delegate to')
    .argument(
      '[file]',
      'YAML or JSON: {capabilities?, tools?, permissions?, integration?}; - reads standard input',
    )
    .requiredOption(...GRANT)
    .action(action(discover));
}
