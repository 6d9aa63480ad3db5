import { toTime, type BundleProposal, type Notice } from '#contracts';
import type { ProposalRow } from './proposal.entity.js';

export const proposalOf = (row: ProposalRow): BundleProposal => ({
  id: row.id,
  status: row.status,
  base: row.base,
  digest: row.digest,
  restores: row.restores ?? undefined,
  proposedBy: row.proposedBy,
  proposedAt: row.proposedAt.toISOString(),
  decidedBy: row.decidedBy ?? undefined,
  decidedAt: row.decidedAt?.toISOString(),
  comment: row.comment ?? undefined,
  version: row.status === 'confirmed' ? row.base + 1 : undefined,
});

export type ProposalHead = Pick<ProposalRow, 'tenant' | 'id' | 'status' | 'digest' | 'base' | 'proposedBy'>;

export const noticeOf = (
  { tenant, id, status, digest, base, proposedBy }: ProposalHead,
  now: number,
): Notice => ({
  kind: 'proposal',
  tenant,
  id,
  status,
  at: toTime(now),
  fingerprint: digest,
  approvers: [{ tokenRole: 'policy-admin' }],
  details: { base, proposedBy },
});
