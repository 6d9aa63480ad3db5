import { Controller } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { Unspent } from '#contracts';
import { Database } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { Sweeper } from '../prompts/sweeper.js';
import { returnUnspent } from './return-unspent.js';
import { Triage } from './triage.js';

@Controller()
export class ArrivalsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly triage: Triage,
    private readonly sweeper: Sweeper,
  ) {}

  @Consumes('held')
  held(records: BusRecord[]): Promise<void> {
    return this.stage.dossiers(
      records,
      ({ dossier }) =>
        (dossier.decision.verdict === 'require_approval' && dossier.entries.length === 1) ||
        'the dossier does not await approval',
      async (parcels) => {
        const dossiers = parcels.map(({ dossier }) => dossier);
        for (const { decision } of dossiers)
          await this.view.reach(decision.tenant, decision.authorityPosition);
        await this.database.transaction((tx) => this.triage.answerAll(tx, dossiers));
        for (const { decision } of dossiers)
          this.sweeper.reviewIfChangedSince(decision.tenant, decision.authorityPosition);
      },
    );
  }

  @Consumes('unspent')
  unspent(records: BusRecord[]): Promise<void> {
    return this.stage.notices(records, 'policy', Unspent, (notices) =>
      this.database.transaction((tx) =>
        returnUnspent(
          tx,
          notices.map(({ unspent }) => unspent),
        ),
      ),
    );
  }
}
