import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { AuthorityChange } from '#contracts';
import { digestJson } from '#crypto';
import { Database, type Transaction } from '#database';
import { combine } from '#domain';
import type { VerifiedDossier } from '#dossier';
import { Events, Lifecycle } from '#service';
import { PastDossiers } from '#stage';
import { BundleRow } from './bundles/bundle.entity.js';
import { Exposures } from './exposure/exposures.js';
import { IntentRow, newIntentRow } from './intents/intent.entity.js';
import { requestKeyOf, submittedIn } from './intents/candidate.js';

const bundleRowsOf = (changes: AuthorityChange[]): BundleRow[] =>
  changes.flatMap(({ kind, tenant, version, by, at, body }) =>
    kind === 'bundle'
      ? {
          tenant,
          version,
          body,
          digest: digestJson(body),
          appliedBy: by,
          appliedAt: new Date(at),
          confirmedBy: null,
          restores: null,
        }
      : [],
  );

/** Puts back the bundles, request ids and exposure that a backup lacks. Their outcomes follow by redelivery. */
@Injectable()
export class Recovery {
  constructor(
    private readonly view: AuthorityView,
    private readonly events: Events,
    database: Database,
    past: PastDossiers,
    lifecycle: Lifecycle,
  ) {
    lifecycle.recoverWith(async (since) => {
      await view.reread(since, (changes) =>
        database.transaction((tx) => tx.writeAll(BundleRow, bundleRowsOf(changes), 'keep')),
      );
      await past.read(['held', 'cleared', 'ended'], since, (tx, dossiers) => this.#remember(tx, dossiers));
    });
  }

  async #remember(tx: Transaction, dossiers: VerifiedDossier[]): Promise<void> {
    const exposures = await Exposures.load(
      tx,
      dossiers.map(({ decision }) => decision.task),
    );
    const rows = dossiers.map(({ intent, decision }) => {
      const request = { ...submittedIn(intent), requestKey: requestKeyOf(decision, decision.requestId) };
      const row = newIntentRow(decision, request, [], this.view.of(decision.tenant));
      exposures.mark(decision.task, combine([decision.exposure, row.resultExposure]));
      return row;
    });
    await tx.writeAll(IntentRow, rows, 'keep');
    await exposures.save(this.events);
  }
}
