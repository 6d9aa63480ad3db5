import { Injectable } from '@nestjs/common';
import { FairBatcher, retryForever } from '#async';
import type { CallResult } from '#connectors/senders';
import { Keyring } from '#crypto';
import { Database, isRefusedData, type Transaction } from '#database';
import { Events, Log } from '#service';
import { IntentStore } from '../intents/intent-store.js';
import { LockedIntent } from '../intents/locked-intent.js';
import { isHeldBy } from '../state/state.js';
import type { Call } from './call.js';

interface Report {
  call: Call;
  result: CallResult;
}

const CONTRADICTION = {
  code: 'reconciliation_contradicted',
  message:
    "The downstream's own answer has arrived, and it is not what was reconciled. Check the effect there.",
};

/** Its outcome depends on nothing in the database, not even the time. */
const isPlainSuccess = ({ call, result }: Report): boolean =>
  result.kind === 'succeeded' && call.row.rowBudgets.length === 0;

/** Records the results of calls, by the batch. */
@Injectable()
export class ResultsService {
  readonly #batcher = new FairBatcher((reports: Report[]) => this.#record(reports));

  constructor(
    private readonly database: Database,
    private readonly store: IntentStore,
    private readonly keyring: Keyring,
    private readonly events: Events,
    private readonly log: Log,
  ) {}

  /** The result exists only in this process, so it is held through any outage of the database. */
  report(call: Call, result: CallResult): Promise<void> {
    const bytes = call.row.size + JSON.stringify(result).length;
    return retryForever(() => this.#batcher.add(call.row.tenant, { call, result }, bytes), this.log.retrying);
  }

  async #record(reports: Report[]): Promise<void> {
    if (reports.every(isPlainSuccess)) {
      try {
        await this.database.transaction((tx) => this.#recordUnread(tx, reports));
        return;
      } catch (error) {
        if (!isRefusedData(error)) throw error;
      }
    }
    await this.database.transaction((tx) => this.#recordLocked(tx, reports));
  }

  /** One round trip, which fails unless each row is as its call left it. */
  #recordUnread(tx: Transaction, reports: Report[]): Promise<void> {
    const intents = reports.map(({ call, result }) => {
      const intent = new LockedIntent(call.row, this.keyring).hold(call.dossier);
      intent.apply({ type: 'call returned', request: call, result, now: Date.now() });
      return intent;
    });
    return this.store.save(tx, intents);
  }

  async #recordLocked(tx: Transaction, reports: Report[]): Promise<void> {
    const idsOf = (some: Report[]): string[] => some.map(({ call }) => call.row.id);
    const [intents, now] = await Promise.all([this.store.lockWithoutDossiers(tx, idsOf(reports)), tx.now()]);
    // Another worker may have added to the stored dossiers of these.
    const late = reports.filter(({ call }) => {
      const intent = intents.get(call.row.id);
      return intent && !isHeldBy(intent.state, call);
    });
    for (const [id, intent] of await this.store.lock(tx, idsOf(late))) intents.set(id, intent);

    for (const { call, result } of reports) {
      const intent = intents.get(call.row.id);
      if (!intent) continue;
      if (isHeldBy(intent.state, call)) intent.hold(call.dossier);
      const actions = intent.apply({ type: 'call returned', request: call, result, now });
      if (actions.some(({ kind }) => kind === 'alert')) {
        const { intentId, requestId, tenant } = call.dossier.decision;
        const data = { intentId, requestId, reason: CONTRADICTION };
        tx.emit(this.events.alert(tenant, `${intentId}/contradiction`, data));
      }
    }
    await this.store.save(tx, intents.values());
  }
}
