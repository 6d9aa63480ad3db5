import {
  DelegationRequest,
  DiscoveryRequest,
  NarrowingRequest,
  type Grant,
  type Introspection,
} from '#contracts';
import { describeGrant } from '../../output/describe-grant.js';
import { describePermissions, describeReason, listed } from '../../output/phrases.js';
import { report, tabulate } from '../../output/report.js';
import { fields } from '../../output/terminal.js';
import type { Command } from '../command.js';
import {
  GRANT_OPTION,
  loadWorkload,
  OUT_OPTION,
  saveGrant,
  type GrantOptions,
  type OutOptions,
} from '../grant-file.js';
import { readInput } from '../input.js';

const NOT_ACTIVE = 2;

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

async function introspect(options: GrantOptions): Promise<void> {
  const answer = await (await loadWorkload(options.grant)).authority.introspect();
  report(options, answer, describeIntrospection);
  if (!answer.active) process.exitCode = NOT_ACTIVE;
}

async function delegate(file: string, options: GrantOptions & OutOptions): Promise<void> {
  const parent = await loadWorkload(options.grant);
  const terms = await readInput(file, DelegationRequest.omit({ key: true }));
  await saveGrant(options, () => parent.delegate(terms));
}

async function narrow(file: string, { grant }: GrantOptions): Promise<Grant> {
  const { authority } = await loadWorkload(grant);
  return authority.narrow((await readInput(file, NarrowingRequest)).permissions);
}

async function discover(file: string | undefined, { grant }: GrantOptions) {
  const { authority } = await loadWorkload(grant);
  const items = await authority.discover(file === undefined ? {} : await readInput(file, DiscoveryRequest));
  return { items, next: null };
}

/** What the holder of a grant can do with it. */
export function addGrantCommands(program: Command): void {
  program
    .subcommand('delegate', 'hand part of a grant to another agent, with a new key')
    .fileArgument('{agent, permissions, maxEffect, expiresIn, …}')
    .requiredOption(...GRANT_OPTION)
    .requiredOption(...OUT_OPTION)
    .reports(delegate);
  program
    .subcommand('introspect', 'show what a grant allows now, and the tools that it can call')
    .requiredOption(...GRANT_OPTION)
    .note(`Exits with ${NOT_ACTIVE} if the grant is not active.`)
    .reports(introspect);
  program
    .subcommand('narrow', 'shrink a grant for good')
    .fileArgument('{permissions}, those to keep')
    .requiredOption(...GRANT_OPTION)
    .prints(narrow, describeGrant);
  program
    .subcommand('discover', 'find capable, healthy agents that a grant could delegate to')
    .fileArgument('{capabilities?, tools?, permissions?, integration?}', '[file]')
    .requiredOption(...GRANT_OPTION)
    .prints(discover, ({ items }) =>
      tabulate(items, {
        AGENT: 'agent',
        CAPABILITIES: ({ capabilities }) => listed(capabilities),
        TOOLS: ({ tools }) => listed(tools),
      }),
    );
}
