import { Module } from '@nestjs/common';
import { IdentitiesController } from './identities.controller.js';
import { IdentitiesService } from './identities.service.js';
import { IdentityStore } from './identity.store.js';
import { RestorationsService } from './restorations.service.js';

/** Users and agents. */
@Module({
  controllers: [IdentitiesController],
  providers: [IdentityStore, IdentitiesService, RestorationsService],
  exports: [IdentityStore],
})
export class IdentitiesModule {}
