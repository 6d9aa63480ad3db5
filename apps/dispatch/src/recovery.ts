import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { Database, type Transaction } from '#database';
import { decide, isReason, type Charge } from '#domain';
import { situationOf, type VerifiedDossier } from '#dossier';
import { Lifecycle } from '#service';
import { PastDossiers } from '#stage';
import { Budgets } from './budgets/budgets.js';
import { consentCharges } from './budgets/consent-charges.js';
import { IntentStore } from './intents/intent-store.js';
import { IntentRow, rowFor } from './intents/intent.entity.js';
import type { LockedIntent } from './intents/locked-intent.js';

const BATCH = 200;

/** After a restore, any intent that was cleared may have been sent. Each gets the outcome on the bus, or else `unknown`. */
@Injectable()
export class Recovery {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly store: IntentStore,
    past: PastDossiers,
    lifecycle: Lifecycle,
  ) {
    lifecycle.recoverWith(async (since) => {
      await past.read(['ended', 'cleared', 'approved'], since, (tx, dossiers) =>
        this.#adopt(
          tx,
          dossiers.filter(({ isCleared }) => isCleared),
        ),
      );
      while (await this.database.transaction((tx) => this.#endOpen(tx)));
    });
  }

  async #adopt(tx: Transaction, dossiers: VerifiedDossier[]): Promise<void> {
    const now = new Date(await tx.now());
    await tx.writeAll(
      IntentRow,
      dossiers.map((dossier) => rowFor({ dossier }, now)),
      'keep',
    );
    const intents = await this.store.lock(
      tx,
      dossiers.map(({ intentId }) => intentId),
    );
    for (const dossier of dossiers) {
      const intent = intents.get(dossier.intentId);
      if (!intent || !dossier.outcome) continue;
      const before = intent.state;
      const wasAttempted = dossier.all('revalidation').some(({ attempt }) => attempt);
      intent.apply({ type: 'outcome recovered', ending: dossier.outcome, wasAttempted });
      if (intent.state !== before) intent.replace(dossier);
    }
    await this.#save(tx, [...intents.values()]);
  }

  /** Returns whether there may be more. */
  async #endOpen(tx: Transaction): Promise<boolean> {
    const open = await this.store.lockWhere(tx, 'due_at IS NOT NULL LIMIT $1', [BATCH]);
    for (const intent of open)
      intent.apply({ type: 'outcome lost', category: intent.dossier.effect.category });
    await this.#save(tx, open);
    return open.length === BATCH;
  }

  /** The backup lacks some attempts. Their charges are taken again first, even past a limit. */
  async #save(tx: Transaction, intents: LockedIntent[]): Promise<void> {
    const owed = intents
      .filter(({ row, state }) => row.attempts === 0 && state.attempts > 0)
      .map(({ row, dossier }) => ({ id: row.id, charges: this.#chargesOf(dossier) }));
    const budgets = await Budgets.lock(
      tx,
      owed.flatMap(({ charges }) => charges),
    );
    for (const { id, charges } of owed) budgets.charge(id, charges);
    budgets.save();
    await this.store.save(tx, intents);
  }

  #chargesOf(dossier: VerifiedDossier): Charge[] {
    const situation = situationOf(
      dossier,
      this.view.of(dossier.decision.tenant),
      Date.parse(dossier.decision.at),
    );
    return [
      ...(isReason(situation) ? [] : decide(dossier.effect, situation).charges),
      ...consentCharges(dossier.approval?.consent, dossier.effect),
    ];
  }
}
