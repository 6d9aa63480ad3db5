import { Controller } from '@nestjs/common';
import { authenticate, AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { AdmissionService } from './admission.service.js';
import { IntentScreen } from './intent-screen.js';
import { readProposal } from './proposal.js';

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
      async (record) => this.screen.check(readProposal(await authenticate(record, this.view))),
      (proposals) => this.admission.admit(proposals, 'bus'),
    );
  }
}
