import { InvalidArgumentError, Option, type Command } from 'commander';
import { WritError } from '#client';
import {
  ProposalStatus,
  VersionNumber,
  type Applied,
  type BaseQuery,
  type BundleProposal,
  type Comparison,
  type Difference,
  type Json,
  type ProposalConfirmation,
  type ProposalDetail,
  type ProposalRejection,
} from '#contracts';
import { action, dataCommand, report, type Output } from '../command.js';
import { listCommand, reportList, type ListOptions } from '../list-command.js';
import { server } from '../server.js';
import { fields, remark, yamlLines } from '../../output/terminal.js';

const PROPOSED = 3;
export const PROPOSED_HELP = `\nExits with ${PROPOSED} if the change awaits a second person.`;

export function versionNumber(text: string): number {
  const version = VersionNumber.safeParse(text).data;
  if (version === undefined) throw new InvalidArgumentError('It must be the number of a version.');
  return version;
}

export const baseOption = (): Option =>
  new Option('--base <version>', 'change nothing unless this version is still active').argParser(
    versionNumber,
  );

export function reportApplied(options: Output, applied: Applied): void {
  report(options, applied, ({ version, proposal }) =>
    proposal
      ? [
          `Version ${proposal.base} stays active until another policy administrator confirms this. They begin with:`,
          `  writ bundle proposal ${proposal.id}`,
        ]
      : [`Bundle version ${version} is active.`],
  );
  if (applied.proposal) process.exitCode = PROPOSED;
}

const marked = (mark: string, value: Json | undefined): string[] =>
  value === undefined ? [] : yamlLines(value).map((line) => `  ${mark} ${line}`);

const describeDifferences = (differences: Difference[]): string[] =>
  differences.length === 0
    ? ['No differences.']
    : differences.flatMap(({ path, change, before, after }) => [
        `${change} ${path}`,
        ...marked('-', before),
        ...marked('+', after),
      ]);

const describeComparison = ({ from, to, differences }: Comparison): string[] => [
  `From version ${from} to ${to}:`,
  ...describeDifferences(differences),
];

const describeProposal = (proposal: BundleProposal): string[] =>
  fields({
    Proposal: proposal.id,
    Status: proposal.version === undefined ? proposal.status : `confirmed, as version ${proposal.version}`,
    Proposed: `by ${proposal.proposedBy} at ${proposal.proposedAt}, on version ${proposal.base}`,
    Restores: proposal.restores?.toString(),
    Decided: proposal.decidedBy && `by ${proposal.decidedBy} at ${proposal.decidedAt ?? ''}`,
    Comment: proposal.comment,
    Digest: proposal.digest,
  });

const describeDetail = (proposal: ProposalDetail): string[] => [
  ...describeProposal(proposal),
  '',
  ...describeDifferences(proposal.differences),
  ...(proposal.status === 'pending'
    ? ['', `To confirm: writ bundle confirm ${proposal.id} --digest ${proposal.digest}`]
    : []),
];

const history = (options: ListOptions): Promise<void> =>
  reportList(options, (query) => server().bundles.history(query), {
    VERSION: ({ version }) => String(version),
    AT: ({ appliedAt }) => appliedAt,
    BY: ({ appliedBy }) => appliedBy,
    CONFIRMED: ({ confirmedBy }) => confirmedBy ?? '',
    RESTORES: ({ restores }) => restores?.toString() ?? '',
    DIGEST: ({ digest }) => digest,
  });

const activeVersion = async (): Promise<number | undefined> =>
  (await server().bundles.history({ limit: 1 }).page()).items[0]?.version;

async function diff(from: number | undefined, to: number | undefined, options: Output): Promise<void> {
  const last = to ?? (await activeVersion()) ?? 1;
  report(options, await server().bundles.differences(last, from), describeComparison);
}

/** It names the version whose difference it printed, so it undoes nothing that it did not show. */
async function rollback(version: number, options: Output & BaseQuery): Promise<void> {
  const { bundles } = server();
  const base = options.base ?? (await activeVersion()) ?? 0;
  remark(...describeComparison(await bundles.differences(version, base)));
  try {
    reportApplied(options, await bundles.rollback(version, { base }));
  } catch (error) {
    if (error instanceof WritError && error.code === 'stale_base') {
      const fresh = await bundles.differences(version, await activeVersion());
      remark(
        '',
        'The bundle has changed since.',
        ...describeComparison(fresh),
        `To roll back all the same: writ bundle rollback ${version} --base ${fresh.from}`,
      );
    }
    throw error;
  }
}

const proposals = (options: ListOptions & { status?: ProposalStatus }): Promise<void> =>
  reportList(options, (query) => server().bundles.proposals(query), {
    PROPOSAL: ({ id }) => id,
    STATUS: ({ status }) => status,
    BASE: ({ base }) => String(base),
    BY: ({ proposedBy }) => proposedBy,
    AT: ({ proposedAt }) => proposedAt,
  });

async function proposal(id: string, options: Output): Promise<void> {
  report(options, await server().bundles.proposal(id), describeDetail);
}

async function confirm(id: string, { json, ...answer }: Output & ProposalConfirmation): Promise<void> {
  report({ json }, await server().bundles.confirm(id, answer), describeProposal);
}

async function reject(id: string, { json, ...answer }: Output & ProposalRejection): Promise<void> {
  report({ json }, await server().bundles.reject(id, answer), describeProposal);
}

export function addHistoryCommands(bundle: Command): void {
  listCommand(bundle, 'history', 'list the versions, newest first').action(action(history));
  dataCommand(bundle, 'diff', 'show what differs between two versions')
    .argument('[from]', 'left out, the one before the active one', versionNumber)
    .argument('[to]', 'left out, the active one', versionNumber)
    .action(action(diff));
  dataCommand(bundle, 'rollback', 'apply an earlier bundle again, as a new version')
    .argument('<version>', 'the version to bring back', versionNumber)
    .addOption(baseOption())
    .addHelpText('after', PROPOSED_HELP)
    .action(action(rollback));
  listCommand(bundle, 'proposals', 'list the changes that need, or needed, a second person')
    .addOption(new Option('--status <status>', 'only these').choices(ProposalStatus.options))
    .action(action(proposals));
  dataCommand(bundle, 'proposal <id>', 'show what a proposal would change, and its digest').action(
    action(proposal),
  );
  dataCommand(bundle, 'confirm <id>', "make someone else's proposal the active bundle")
    .requiredOption('--digest <digest>', 'the digest of the proposal that you read')
    .addOption(baseOption())
    .option('--comment <text>', 'for the audit trail')
    .action(action(confirm));
  dataCommand(bundle, 'reject <id>', 'turn a proposal down, or withdraw your own')
    .option('--comment <text>', 'for the audit trail')
    .action(action(reject));
}
