import { Module } from '@nestjs/common';
import { IdentitiesModule } from '../identities/identities.module.js';
import { RevocationsModule } from '../revocations/revocations.module.js';
import { SessionsService } from './sessions.service.js';
import { SignalsController } from './signals.controller.js';
import { SignalsService } from './signals.service.js';
import { TransmittersController } from './transmitters.controller.js';
import { TransmittersService } from './transmitters.service.js';

/** An identity provider reports ended sessions and changes of risk (Shared Signals). */
@Module({
  imports: [IdentitiesModule, RevocationsModule],
  controllers: [SignalsController, TransmittersController],
  providers: [SignalsService, SessionsService, TransmittersService],
})
export class SignalsModule {}
