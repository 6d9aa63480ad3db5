import { Module } from '@nestjs/common';
import { AgentsController } from './agents.controller.js';
import { IdentitiesService } from './identities.service.js';
import { IdentityStore } from './identity.store.js';
import { MeController } from './me.controller.js';
import { RestorationsController } from './restorations.controller.js';
import { RestorationsService } from './restorations.service.js';
import { UsersController } from './users.controller.js';

/** Users and agents. */
@Module({
  controllers: [MeController, UsersController, AgentsController, RestorationsController],
  providers: [IdentityStore, IdentitiesService, RestorationsService],
  exports: [IdentityStore],
})
export class IdentitiesModule {}
