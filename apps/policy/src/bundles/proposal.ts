import type { BundleProposal, Notice } from '#contracts';
import { noticeOf } from '#prompts';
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

export const proposalNotice = (row: ProposalHead, now: number): Notice =>
  noticeOf(
    { ...row, kind: 'proposal', fingerprint: row.digest, approvers: [{ tokenRole: 'policy-admin' }] },
    now,
  );
