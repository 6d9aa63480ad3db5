import { Module } from '@nestjs/common';
import { IdentitiesModule } from '../identities/identities.module.js';
import { ScimModule } from '../scim/scim.module.js';
import { TeamsController } from './teams.controller.js';
import { TeamsService } from './teams.service.js';

/** An administrator sets up SCIM, and says what its groups confer. */
@Module({
  imports: [IdentitiesModule, ScimModule],
  controllers: [TeamsController],
  providers: [TeamsService],
})
export class TeamsModule {}
