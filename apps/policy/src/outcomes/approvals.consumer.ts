import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { InvalidInput } from '#contracts';
import { Database, type Transaction } from '#database';
import { canReach } from '#domain';
import type { VerifiedDossier, VerifiedMessage } from '#dossier';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { Announcer } from '../intents/announcer.js';
import { answerTo } from '../intents/answers.js';
import { IntentRow } from '../intents/intent.entity.js';
import { OutcomeWatcher } from './outcome-watcher.js';

/** Changes the row and returns true, or returns false for a message that is a duplicate or out of date. */
type Advance = (row: IntentRow, dossier: VerifiedDossier, tx: Transaction) => boolean;

/** Learns that a person was asked about a held intent, or that it was approved. */
@Controller()
export class ApprovalsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly announce: Announcer,
    private readonly watcher: OutcomeWatcher,
  ) {}

  @Consumes('asked')
  asked(records: BusRecord[]): Promise<void> {
    return this.stage.dossiers(
      records,
      ({ dossier }) => dossier.all('prompt').length > 0 || 'nobody was asked about the dossier',
      async (messages) => {
        const rows = await this.#advance(messages, (row, _dossier, tx) => {
          if (row.state !== 'policy_checked') return false;
          row.state = 'awaiting_approval';
          for (const grant of [row.grant, ...row.repeaters])
            tx.emit(...this.announce.reply(row, answerTo(grant, row, { withContent: false }), grant));
          return true;
        });
        this.watcher.tell(rows);
      },
    );
  }

  @Consumes('approved')
  approved(records: BusRecord[]): Promise<void> {
    return this.stage.dossiers(
      records,
      ({ dossier }) => dossier.isCleared || 'the dossier is not approved',
      (messages) =>
        this.#advance(messages, (row, { deadline }) => {
          if (!canReach(row.state, 'approved')) return false;
          Object.assign(row, { state: 'approved', overdueAt: new Date(deadline) });
          return true;
        }),
    );
  }

  #advance(messages: VerifiedMessage[], advance: Advance): Promise<IntentRow[]> {
    return this.database.transaction(async (tx) => {
      const rows = await tx.lockAll(
        IntentRow,
        messages.map(({ dossier }) => dossier.intentId),
      );
      const changed = messages.flatMap(({ dossier }) => {
        const row = rows.get(dossier.intentId);
        if (!row) throw new InvalidInput('policy does not know this intent');
        return advance(row, dossier, tx) ? row : [];
      });
      return tx.writeAll(IntentRow, [...new Set(changed)], 'replace');
    });
  }
}
