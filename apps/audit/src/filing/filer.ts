import { Injectable } from '@nestjs/common';
import { groupBy } from '#async';
import { Database, isDatabaseOutage, type Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';
import { alertsOf } from '../alerts/alerts-of.js';
import { AlertsService } from '../alerts/alerts.service.js';
import { DocumentRow } from '../documents/document.entity.js';
import { packsOf } from '../documents/packs.js';
import { documentsOf } from '../documents/stored.js';
import { HistoryService } from '../history/history.service.js';
import { Intakes } from '../log/intakes.js';
import { factsOf, FactsRow } from '../records/facts.js';
import { DraftRow } from '../records/record.entity.js';
import { retentionsOf } from '../retention/keep.js';
import { filingOf, type Filing } from './filing-of.js';
import { isSealedIn, Ledger } from './ledger.js';
import { Sealer } from './sealer.js';

const LOCK_DRAFTS = 'SELECT id FROM audit.drafts WHERE id = ANY($1) ORDER BY id FOR UPDATE';

/** Stores what dossiers add to their intents' records. Arrival order and duplicates make no difference. */
@Injectable()
export class Filer {
  constructor(
    private readonly database: Database,
    private readonly history: HistoryService,
    private readonly ledger: Ledger,
    private readonly sealer: Sealer,
    private readonly alerts: AlertsService,
    private readonly intakes: Intakes,
  ) {}

  /** Leaves drafts, and the sealer takes those that are ready. */
  async draft(dossiers: VerifiedDossier[]): Promise<void> {
    await this.#commit(dossiers, false);
  }

  /**
   * Seals what it can in the same transaction. The records' events are not stored, so after a crash the caller must
   * give it the same dossiers again.
   */
  async seal(dossiers: VerifiedDossier[]): Promise<void> {
    await this.history.awaitBriefly(
      dossiers.flatMap(({ decision: { tenant }, rulings }) =>
        rulings.map(({ authorityPosition: position }) => ({ tenant, position })),
      ),
    );
    try {
      await this.#commit(dossiers, true);
    } catch (error) {
      if (isDatabaseOutage(error)) throw error;
      // A broken log or one bad record must lose no dossier. The sealer finds the offender, and reports it.
      await this.draft(dossiers);
    }
  }

  async #commit(dossiers: VerifiedDossier[], maySeal: boolean): Promise<void> {
    const drafts = await this.database.transaction((tx) => this.#file(tx, dossiers, maySeal));
    if (drafts.some(({ ready }) => ready)) this.sealer.wake();
  }

  /** Returns the drafts that it leaves. */
  async #file(tx: Transaction, dossiers: VerifiedDossier[], maySeal: boolean): Promise<DraftRow[]> {
    const byIntent = groupBy(dossiers, ({ intentId }) => intentId);
    const [ids, tenants] = [[...byIntent.keys()], dossiers.map(({ decision }) => decision.tenant)];
    // The locks come first, so that neither an erasure nor the sealer changes what is read after them.
    const [, drafted, stored, revisions, retentionOf, hasReached] = await Promise.all([
      tx.lock(ids.map((id) => `record ${id}`)),
      tx.query<{ id: string }>(LOCK_DRAFTS, [ids]),
      documentsOf(tx, ids),
      this.ledger.revisionsOf(tx, ids),
      retentionsOf(tx, tenants),
      this.history.reach(tx, tenants),
    ]);
    const isEndOf = (id: string, sequence: number | undefined): boolean =>
      byIntent.get(id)?.some(({ outcome }) => outcome && outcome.sequence === sequence) ?? false;
    // The transaction that sealed these may have crashed before it published.
    for (const revision of [...revisions.values()].flat())
      if (isEndOf(revision.id, revision.sequence)) tx.relay(this.ledger.eventOf(revision));

    const filings = [...byIntent].flatMap(([id, own]) => {
      const earlier = { stored: stored.get(id) ?? [], isSealed: revisions.has(id) };
      return filingOf(own, earlier, retentionOf(own[0]?.decision.tenant ?? '')) ?? [];
    });
    const fates = groupBy(filings, (filing) => {
      const { id, tenant, ready, lastPosition, body } = filing.draft;
      if (ready && isSealedIn(revisions.get(id), filing)) return 'late';
      const isDue = ready && hasReached(tenant, lastPosition);
      return maySeal && isDue && isEndOf(id, body.outcome?.sequence) ? 'sealed' : 'draft';
    });
    const [sealed, open] = [fates.get('sealed') ?? [], fates.get('draft') ?? []];
    const drafts = open.map(({ draft }) => draft);

    await tx.writeAll(
      FactsRow,
      filings.map(({ draft }) => factsOf(draft, byIntent.get(draft.id)?.at(-1)?.decision.effect?.money)),
      'replace',
    );
    await tx.writeAll(
      DocumentRow,
      [...open, ...(fates.get('late') ?? [])].flatMap(({ draft, added }) => packsOf(draft, added)),
    );
    await tx.writeAll(DraftRow, drafts, 'replace');
    const replaced = drafted.map(({ id }) => id).filter((id) => sealed.some(({ draft }) => draft.id === id));
    if (replaced.length > 0) tx.send('DELETE FROM audit.drafts WHERE id = ANY($1)', [replaced]);
    tx.relay(...(await this.ledger.seal(tx, sealed)));
    // An outcome travels with every document before it. So a draft that has ended and is not ready never will be.
    await this.alerts.raise(
      tx,
      drafts.flatMap(({ ready, body }) => (ready ? [] : alertsOf(body))),
    );
    await this.intakes.add(tx, filings.flatMap(arrivalIn));
    return drafts;
  }
}

/** An intent has arrived when the summary of its decision is first stored. */
const arrivalIn = ({ draft: { id: intentId, tenant }, added }: Filing) =>
  added.filter(({ kind }) => kind === 'decision-summary').map(() => ({ tenant, intentId }));
