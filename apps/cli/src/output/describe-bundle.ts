import type { BundleProposal, Comparison, Difference, Json, ProposalDetail } from '#contracts';
import { fields, yamlLines } from './terminal.js';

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

export const describeComparison = ({ from, to, differences }: Comparison): string[] => [
  `From version ${from} to ${to}:`,
  ...describeDifferences(differences),
];

export const describeProposal = (proposal: BundleProposal): string[] =>
  fields({
    Proposal: proposal.id,
    Status: proposal.version === undefined ? proposal.status : `confirmed, as version ${proposal.version}`,
    Proposed: `by ${proposal.proposedBy} at ${proposal.proposedAt}, on version ${proposal.base}`,
    Restores: proposal.restores?.toString(),
    Decided: proposal.decidedBy && `by ${proposal.decidedBy} at ${proposal.decidedAt ?? ''}`,
    Comment: proposal.comment,
    Digest: proposal.digest,
  });

export const describeProposalInFull = (proposal: ProposalDetail): string[] => [
  ...describeProposal(proposal),
  '',
  ...describeDifferences(proposal.differences),
  ...(proposal.status === 'pending'
    ? ['', `To confirm: writ bundle confirm ${proposal.id} --digest ${proposal.digest}`]
    : []),
];
