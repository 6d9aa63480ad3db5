import { Controller } from '@nestjs/common';
import { authenticate, AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { AdmissionService } from './admission.service.js';
import { IntentScreen } from './intent-screen.js';
import { readCandidate } from './candidate.js';

@Controller()
export class IntentsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly view: AuthorityView,
    private readonly screen: IntentScreen,
    private readonly admission: AdmissionService,
  ) {}

  @Consumes('intents')
  async intents(records: BusRecord[]): Promise<void> {
    await this.view.catchUp();
    await this.stage.run(
      records,
      async (record) => this.screen.check(readCandidate(await authenticate(record, this.view))),
      (candidates) => this.admission.admit(candidates, 'bus'),
    );
  }
}
