import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { Settlement } from '#contracts';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { RevocationStore } from './revocation.store.js';

/** Takes dispatch's lists of what was in flight. */
@Controller()
export class RevocationsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly store: RevocationStore,
  ) {}

  @Consumes('settled')
  settled(records: BusRecord[]): Promise<void> {
    return this.stage.notices(records, 'dispatch', Settlement, (settlements) =>
      this.store.settle(settlements),
    );
  }
}
