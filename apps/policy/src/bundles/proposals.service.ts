import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  Problem,
  type Bundle,
  type BundleProposal,
  type Page,
  type ProposalConfirmation,
  type ProposalDetail,
  type ProposalQuery,
} from '#contracts';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import type { Authority } from '#domain';
import { Events, found, type Person } from '#service';
import { Activations, checkBase, lockActive, transition, type Candidate } from './activations.js';
import type { BundleRow } from './bundle.entity.js';
import { differencesOf } from './differences.js';
import { HistoryService } from './history.service.js';
import { ProposalRow } from './proposal.entity.js';

const LISTED = [
  'id',
  'status',
  'base',
  'digest',
  'restores',
  'proposedBy',
  'proposedAt',
  'decidedBy',
  'decidedAt',
  'comment',
];

const show = (row: ProposalRow): BundleProposal => ({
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

/** Why the caller cannot be the second person. A policy administrator needs no entry among the users. */
function disqualification(
  { user, authentication }: Person,
  { proposedBy }: ProposalRow,
  authority: Authority,
): string | undefined {
  const entry = authority.user(user);
  if (user === proposedBy || user === authority.user(proposedBy)?.owner)
    return 'You, or a service that you own, proposed this. Another policy administrator must confirm it.';
  if (entry?.kind === 'service') return 'A service confirms nothing. Ask a person.';
  return entry?.active === false || entry?.risk === 'high' || authority.isSignedOut(user, authentication)
    ? 'Your user is disabled or suspended, or your login session was revoked.'
    : undefined;
}

@Injectable()
export class ProposalsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly history: HistoryService,
    private readonly activations: Activations,
    private readonly events: Events,
  ) {}

  /** The caller holds `lockActive`. Proposing the same again gives the proposal that already waits. */
  async propose(
    tx: Transaction,
    active: BundleRow,
    candidate: Candidate,
    proposedBy: string,
  ): Promise<BundleProposal> {
    const { tenant, digest } = candidate;
    const waiting = await tx.manager.findOneBy(ProposalRow, {
      tenant,
      digest,
      proposedBy,
      status: 'pending',
    });
    if (waiting) return show(waiting);

    const row: ProposalRow = {
      ...candidate,
      id: randomUUID(),
      status: 'pending',
      base: active.version,
      proposedBy,
      proposedAt: new Date(await tx.now()),
      decidedBy: null,
      decidedAt: null,
      comment: null,
    };
    await tx.writeAll(ProposalRow, [row]);
    tx.emit(
      this.events.change({
        tenant,
        by: proposedBy,
        kind: 'proposal',
        id: row.id,
        action: 'proposed',
        ...transition(active, candidate),
      }),
    );
    return show(row);
  }

  async list(tenant: string, { status, ...page }: ProposalQuery): Promise<Page<BundleProposal>> {
    const query = this.database.manager
      .createQueryBuilder(ProposalRow, 'p')
      .select(LISTED.map((property) => `p.${property}`))
      .where({ tenant, ...(status && { status }) });
    return mapPage(await paginate(query, byTime('proposedAt', 'id', 'DESC'), page), show);
  }

  async read(tenant: string, id: string): Promise<Omit<ProposalDetail, 'bundle'> & { bundle: Bundle }> {
    const row = found(await this.database.manager.findOneBy(ProposalRow, { tenant, id }), 'proposal');
    const { bundle: base } = await this.history.version(tenant, row.base);
    return { ...show(row), differences: differencesOf(base, row.body), bundle: row.body };
  }

  /** Its proposer may reject a proposal too. The same answer from the same person again changes nothing. */
  async decide(
    person: Person,
    id: string,
    status: 'confirmed' | 'rejected',
    { digest, base, comment }: Partial<ProposalConfirmation>,
  ): Promise<BundleProposal> {
    const { tenant, user } = person;
    const isYes = status === 'confirmed';

    return this.database.transaction(async (tx) => {
      const active = await lockActive(tx, tenant);
      const row = found(await tx.manager.findOneBy(ProposalRow, { tenant, id }), 'proposal');
      const refusal = isYes ? disqualification(person, row, this.view.of(tenant)) : undefined;
      if (refusal !== undefined) throw new Problem('forbidden', refusal);
      if ((digest ?? row.digest) !== row.digest)
        throw new Problem('fingerprint_mismatch', 'That is not the digest of this proposal. Read it again.');

      if (row.status === status && row.decidedBy === user) {
        if (isYes && active) await this.activations.publish(tx, active);
        return show(row);
      }
      if (row.status !== 'pending') {
        const stale = `Version ${row.base}, on which this was proposed, is no longer active. Propose it again.`;
        throw new Problem(
          'not_pending',
          row.status === 'superseded' ? stale : `The proposal is already ${row.status}.`,
        );
      }
      checkBase(active, base);

      const decision = {
        status,
        decidedBy: user,
        decidedAt: new Date(await tx.now()),
        comment: comment ?? null,
      };
      await tx.manager.update(ProposalRow, { id }, decision);
      const before = show(row);
      const after = show(Object.assign(row, decision));
      tx.emit(
        this.events.change({
          tenant,
          by: user,
          kind: 'proposal',
          id,
          action: status,
          before,
          after,
        }),
      );
      if (isYes) {
        const { body, restores, proposedBy } = row;
        await this.activations.activate(tx, active, {
          tenant,
          digest: row.digest,
          body,
          restores,
          appliedBy: proposedBy,
          confirmedBy: user,
        });
      }
      return after;
    });
  }
}
