import { Module } from '@nestjs/common';
import { IdentitiesModule } from '../identities/identities.module.js';
import { RevocationsModule } from '../revocations/revocations.module.js';
import { StopsController } from './stops.controller.js';
import { StopsService } from './stops.service.js';

/** Revokes many agents at once. */
@Module({
  imports: [IdentitiesModule, RevocationsModule],
  controllers: [StopsController],
  providers: [StopsService],
})
export class StopsModule {}
