import { Injectable } from '@nestjs/common';
import { Batcher, retryForever } from '#async';
import type { CallResult } from '#connectors/senders';
import { Database } from '#database';
import { Events, Log } from '#service';
import { IntentStore } from '../intents/intent-store.js';
import { isHeldBy } from '../state/state.js';
import type { Call } from './claim.js';

interface Report {
  call: Call;
  result: CallResult;
}

const CONTRADICTION = {
  code: 'reconciliation_contradicted',
  message:
    "The downstream's own answer has arrived, and it is not what was reconciled. Check the effect there.",
};

/** Records the results of calls, by the batch. */
@Injectable()
export class ResultsService {
  readonly #batcher = new Batcher((reports: Report[]) => this.#record(reports), 200);

  constructor(
    private readonly database: Database,
    private readonly store: IntentStore,
    private readonly events: Events,
    private readonly log: Log,
  ) {}

  /** The result exists only in this process, so it is held through any outage of the database. */
  report(call: Call, result: CallResult): Promise<void> {
    return retryForever(() => this.#batcher.add({ call, result }), this.log.retrying);
  }

  #record(reports: Report[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const intents = await this.store.lock(
        tx,
        reports.map(({ call }) => call.row.id),
      );
      const now = await tx.now();
      for (const { call, result } of reports) {
        const intent = intents.get(call.row.id);
        if (!intent) continue;
        // Otherwise another worker may have added to the stored dossier.
        if (isHeldBy(intent.state, call)) intent.dossier = call.dossier;
        const actions = intent.apply({ type: 'call returned', request: call, result, now });
        if (actions.some(({ kind }) => kind === 'alert')) {
          const { intentId, requestId, tenant } = call.dossier.decision;
          const data = { intentId, requestId, reason: CONTRADICTION };
          tx.emit(this.events.alert(tenant, `${intentId}/contradiction`, data));
        }
      }
      await this.store.save(tx, intents.values());
    });
  }
}
