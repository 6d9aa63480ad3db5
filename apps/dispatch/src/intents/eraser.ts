import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import type { Erased } from '#contracts';
import type { Transaction } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';

/** The row stays, so that a duplicate is not taken for new. */
async function erase(tx: Transaction, notices: Erased[]): Promise<void> {
  await tx.query(
    `UPDATE dispatch.intents SET dossier = NULL, doubt = NULL
     WHERE id = ANY($1) AND due_at IS NULL AND state <> 'unknown' AND (dossier IS NOT NULL OR doubt IS NOT NULL)`,
    [notices.flatMap(({ intents }) => intents.map(({ id }) => id))],
  );
}

/** Drops the dossier that dispatch keeps of a reconciled intent, once audit has erased its own. */
@Controller()
export class Eraser {
  constructor(private readonly stage: Stage) {}

  @Consumes('erased')
  erased(records: BusRecord[]): Promise<void> {
    return this.stage.erasures(records, erase);
  }
}
