import { Injectable } from '@nestjs/common';
import { Problem, reason, type OutcomeEvent, type ReconciliationRequest } from '#contracts';
import { Database } from '#database';
import { found, type Person } from '#service';
import { IntentStore } from '../intents/intent-store.js';

@Injectable()
export class ReconciliationsService {
  constructor(
    private readonly database: Database,
    private readonly store: IntentStore,
  ) {}

  /** An operator says how an unknown outcome really ended. If the downstream's late answer came first, that stands. */
  reconcile(
    { tenant, user: by }: Person,
    { intentId: id, status, evidence }: ReconciliationRequest,
  ): Promise<OutcomeEvent> {
    return this.database.transaction(async (tx) => {
      const [locked] = await this.store.lockWhere(tx, 'id = $1 AND tenant = $2', [id, tenant]);
      const intent = found(locked, 'dispatched intent');
      const why = reason(
        'reconciled',
        `An operator found that the call ${status === 'succeeded' ? 'took' : 'did not take'} effect.`,
      );
      const ending = { status, reason: why, reconciliation: { by, evidence } };
      if (intent.apply({ type: 'reconciled', ending }).length === 0)
        throw new Problem(
          'not_unknown',
          `Only an unknown outcome can be reconciled, and this intent is ${intent.row.state}.`,
        );
      await this.store.save(tx, [intent]);
      const { intentId, requestId } = intent.dossier.decision;
      return { intentId, requestId, sequence: intent.dossier.all('outcome').length, status, reason: why };
    });
  }
}
