import { Injectable } from '@nestjs/common';
import { Batcher, retryForever } from '#async';
import type { CallResult } from '#connectors/senders';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { VerifiedDossier } from '#dossier';
import { Events, Log } from '#service';
import { chargeRows, type Answered } from '../budgets/charge-rows.js';
import { Ender } from '../intents/ender.js';
import { IntentRow } from '../intents/intent.entity.js';
import { endAttempts } from './attempt.entity.js';
import type { Call } from './attempts.service.js';
import { settle } from './settle.js';

interface Report {
  call: Call;
  finding: CallResult;
}

const CONTRADICTION = {
  code: 'reconciliation_contradicted',
  message:
    "The downstream's own answer has arrived, and it is not what was reconciled. Check the effect there.",
};

/** Records what calls found. */
@Injectable()
export class FindingsService {
  readonly #batcher = new Batcher((reports: Report[]) => this.#record(reports), 200);

  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly events: Events,
    private readonly ender: Ender,
    private readonly log: Log,
  ) {}

  /** A finding exists only in this process, so it is held through any outage of the database. */
  report(call: Call, finding: CallResult): Promise<void> {
    return retryForever(() => this.#batcher.add({ call, finding }), this.log.retrying);
  }

  #record(reports: Report[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const rows = await tx.lockAll(
        IntentRow,
        reports.map(({ call }) => call.row.id),
      );
      const now = await tx.now();
      // By intent: two late findings may both prove the same success.
      const ended = new Map<string, Answered>();
      // Their attempts had no effect, or have at last been heard of, so they are no longer in flight.
      const idle: string[] = [];

      for (const { call, finding } of reports) {
        const row = rows.get(call.row.id);
        if (!row || ended.has(row.id)) continue;
        const settling = settle(row, call, finding, now);
        if (settling.kind === 'park') {
          Object.assign(row, settling.change, { dueAt: new Date(now + settling.delay) });
          if (!row.doubt) idle.push(row.id);
        }
        if (settling.kind === 'ignore' && row.state === 'failed') idle.push(row.id);
        if (settling.kind === 'end')
          ended.set(row.id, {
            row,
            dossier: this.#dossierOf(row, call),
            ending: settling.ending,
            rowsAt: call.step.tool.definition.result.rows,
          });
        if (settling.kind === 'contradiction') {
          const data = {
            intentId: row.id,
            requestId: call.dossier.decision.requestId,
            reason: CONTRADICTION,
          };
          tx.emit(this.events.alert(row.tenant, `${row.id}/contradiction`, data));
        }
      }
      await endAttempts(tx, idle);
      await this.ender.end(tx, await chargeRows(tx, [...ended.values()]));
      await tx.writeAll(IntentRow, [...rows.values()], 'replace');
    });
  }

  #dossierOf(row: IntentRow, { row: began, dossier }: Call): VerifiedDossier {
    return row.turn === began.turn || !row.dossier
      ? dossier
      : VerifiedDossier.verify(row.dossier, this.keyring);
  }
}
