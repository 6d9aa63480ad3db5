import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { IssuancesService } from './issuances.service.js';

@Controller()
export class IssuancesConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly issuances: IssuancesService,
  ) {}

  @Consumes('cleared', 'approved')
  cleared(records: BusRecord[]): Promise<void> {
    return this.stage.dossiers(
      records,
      ({ dossier }) => (dossier.isCleared && !dossier.outcome) || 'the dossier is not cleared, or has ended',
      (messages) => this.issuances.issue(messages.map(({ dossier }) => dossier)),
    );
  }
}
