import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import {
  Problem,
  type Bundle,
  type BundleProposal,
  type KeptAssertion,
  type Page,
  type ProposalConfirmation,
  type ProposalDetail,
  type ProposalQuery,
} from '#contracts';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import { needsOf, type Authority } from '#domain';
import { announcePrompt, answerPrompt, assertSecondPerson, fitApprover, proveYes } from '#prompts';
import { Events, found, type Person } from '#service';
import { Activations, checkBase, lockActive, transition, type Candidate } from './activations.js';
import type { BundleRow } from './bundle.entity.js';
import { differencesOf } from './differences.js';
import { HistoryService, withoutBundle } from './history.service.js';
import { ProposalRow } from './proposal.entity.js';
import { proposalNotice, proposalOf } from './proposal.js';

/** A policy administrator needs no entry among the users. One who has an entry must be fit to approve. */
function assertMayConfirm(
  { user, authentication }: Person,
  { proposedBy }: ProposalRow,
  authority: Authority,
): void {
  assertSecondPerson(user, proposedBy, authority);
  if (authority.user(user)) fitApprover(user, authority);
  if (authority.isSignedOut(user, authentication))
    throw new Problem('forbidden', 'Your login session was revoked.');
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
    if (waiting) return proposalOf(waiting);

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
    announcePrompt(tx, this.events, proposalNotice(row, row.proposedAt.getTime()), {
      by: proposedBy,
      action: 'proposed',
      ...(await transition(active, candidate)),
    });
    return proposalOf(row);
  }

  async list(person: Person, { status, ...page }: ProposalQuery): Promise<Page<BundleProposal>> {
    const { tenant } = person;
    const query = withoutBundle(this.database, ProposalRow).where({ tenant, ...(status && { status }) });
    return mapPage(await paginate(query, byTime('proposedAt', 'id', 'DESC'), page), (row) =>
      this.#show(person, row),
    );
  }

  async read(person: Person, id: string): Promise<Omit<ProposalDetail, 'bundle'> & { bundle: Bundle }> {
    const { tenant } = person;
    const row = found(await this.database.manager.findOneBy(ProposalRow, { tenant, id }), 'proposal');
    const { bundle: base } = await this.history.version(tenant, row.base);
    return { ...this.#show(person, row), differences: await differencesOf(base, row.body), bundle: row.body };
  }

  /** Any policy administrator may reject a proposal, its proposer too. */
  decide(
    person: Person,
    id: string,
    status: 'confirmed' | 'rejected',
    { digest, base, comment, assertion }: Partial<ProposalConfirmation>,
  ): Promise<BundleProposal> {
    const { tenant, user: by } = person;
    const lock = async (tx: Transaction) => ({
      active: await lockActive(tx, tenant),
      row: found(await tx.manager.findOneBy(ProposalRow, { tenant, id }), 'proposal'),
    });
    return answerPrompt(this.database, { by, status, fingerprint: digest }, lock, {
      authorize: ({ row }) => {
        if (status === 'confirmed') assertMayConfirm(person, row, this.view.of(tenant));
      },
      stateOf: ({ row }) => ({
        name: 'The proposal',
        status: row.status,
        fingerprint: row.digest,
        answeredBy: row.decidedBy ?? undefined,
        whyClosed:
          row.status === 'superseded'
            ? `Version ${row.base}, on which it was proposed, is no longer active. Propose it again.`
            : undefined,
      }),
      record: async (tx, { active, row }, now) => {
        checkBase(active, base);
        let proof: KeptAssertion | undefined;
        if (status === 'confirmed') {
          const { needs } = this.#show(person, row);
          const subject = { kind: 'proposal', id, fingerprint: row.digest } as const;
          [proof] = await proveYes(person, [subject], { assertion, needs }, this.view.of(tenant));
        }
        const decision = { status, decidedBy: by, decidedAt: new Date(now), comment: comment ?? null };
        await tx.manager.update(ProposalRow, { id }, decision);
        const before = proposalOf(row);
        const after = { ...proposalOf(Object.assign(row, decision)), assertion: proof };
        announcePrompt(tx, this.events, proposalNotice(row, now), { by, action: status, before, after });
        if (status === 'confirmed')
          await this.activations.activate(tx, active, { ...row, appliedBy: row.proposedBy, confirmedBy: by });
      },
      republish: async (tx, { active }) => {
        if (active) await this.activations.publish(tx, active);
      },
      show: (_, { row }) => proposalOf(row),
    });
  }

  #show({ tenant, user }: Person, row: ProposalRow): BundleProposal {
    const needs =
      row.status === 'pending' ? needsOf(user, { kind: 'proposal' }, this.view.of(tenant)) : undefined;
    return { ...proposalOf(row), needs };
  }
}
