import { Module } from '@nestjs/common';
import { IdentitiesModule } from '../identities/identities.module.js';
import { StageModule } from '../stage.module.js';
import { RevocationStore } from './revocation.store.js';
import { RevocationsConsumer } from './revocations.consumer.js';
import { RevocationsController } from './revocations.controller.js';
import { RevocationsService } from './revocations.service.js';

/** Revocations, and what was in flight when each was made. */
@Module({
  imports: [IdentitiesModule, StageModule],
  controllers: [RevocationsController, RevocationsConsumer],
  providers: [RevocationStore, RevocationsService],
  exports: [RevocationsService],
})
export class RevocationsModule {}
