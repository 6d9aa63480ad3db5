import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { AuthorityLog } from '#authority-log';
import { InvalidInput, Problem, type Bundle } from '#contracts';
import type { Transaction } from '#database';
import { observationFault } from '#domain';
import { announcePrompt } from '#prompts';
import { Events } from '#service';
import { BundleRow } from './bundle.entity.js';
import { abridged, differencesOf, EMPTY_BUNDLE } from './differences.js';
import { proposalNotice, type ProposalHead } from './proposal.js';

/** A checked bundle that is not active yet. */
export type Candidate = Pick<BundleRow, 'tenant' | 'digest' | 'body' | 'restores'>;

export const activeOf = (manager: EntityManager, tenant: string): Promise<BundleRow | null> =>
  manager.findOne(BundleRow, { where: { tenant }, order: { version: 'DESC' } });

/** The active bundle, which stays so until the transaction ends. */
export async function lockActive(tx: Transaction, tenant: string): Promise<BundleRow | null> {
  await tx.lock([`bundle ${tenant}`]);
  return activeOf(tx.manager, tenant);
}

/** Call it under `lockActive`. A tenant with no bundle is at version 0. */
export function checkBase(active: BundleRow | null, base: number | undefined): void {
  const version = active?.version ?? 0;
  if (base === undefined || base === version) return;
  const author = active ? `, by ${active.appliedBy},` : '';
  throw new Problem(
    'stale_base',
    `The change is based on version ${base}, but version ${version}${author} is active. Nothing was changed. Read the difference again.`,
  );
}

export function checkObservation(bundle: Bundle, now: number): void {
  const fault = observationFault(bundle, now);
  if (fault !== undefined) throw new InvalidInput(fault);
}

/** The `before` and `after` of an entry of the trail. */
export const transition = async (
  active: BundleRow | null,
  { digest, body, restores }: Candidate,
  more: object = {},
) => ({
  before: active ? { version: active.version, digest: active.digest } : undefined,
  after: {
    ...more,
    digest,
    restores: restores ?? undefined,
    ...abridged(await differencesOf(active?.body ?? EMPTY_BUNDLE, body)),
  },
});

/** The one way in which a bundle comes into force. Its caller holds `lockActive`. */
@Injectable()
export class Activations {
  constructor(
    private readonly log: AuthorityLog,
    private readonly events: Events,
  ) {}

  /** Returns the new version. */
  async activate(
    tx: Transaction,
    active: BundleRow | null,
    next: Omit<BundleRow, 'version' | 'appliedAt'>,
  ): Promise<number> {
    const { tenant, appliedBy, confirmedBy, restores } = next;
    const version = (active?.version ?? 0) + 1;
    const by = confirmedBy ?? appliedBy;
    const row = { ...next, version, appliedAt: new Date(await tx.now()) };
    checkObservation(row.body, row.appliedAt.getTime());
    await tx.writeAll(BundleRow, [row]);
    await this.publish(tx, row);
    tx.emit(
      this.events.change({
        tenant,
        by,
        kind: 'bundle',
        id: String(version),
        action: restores === null ? 'applied' : 'rolled_back',
        ...(await transition(active, next, { version, appliedBy, confirmedBy: confirmedBy ?? undefined })),
      }),
    );

    const superseded = await tx.query<ProposalHead>(
      `UPDATE policy.bundle_proposals SET status = 'superseded', decided_at = $2
       WHERE tenant = $1 AND status = 'pending' RETURNING tenant, id, status, digest, base, proposed_by AS "proposedBy"`,
      [tenant, row.appliedAt],
    );
    for (const proposal of superseded)
      announcePrompt(tx, this.events, proposalNotice(proposal, row.appliedAt.getTime()), {
        by,
        action: 'superseded',
      });
    return version;
  }

  /** A repeated request publishes again, so that its success too means that the bundle is in force. */
  publish(tx: Transaction, { tenant, version, appliedBy, body }: BundleRow): Promise<void> {
    return this.log.append(tx, { kind: 'bundle', tenant, id: tenant, version, by: appliedBy, body });
  }
}
