import { Module } from '@nestjs/common';
import { AuthorityModule, LeakScreenModule, needsOfLog } from '#authority-log';
import { AuthorizationsModule } from './authorizations/authorizations.module.js';
import { DiscoveriesModule } from './discoveries/discoveries.module.js';
import { ElevationsModule } from './elevations/elevations.module.js';
import { ExtensionsModule } from './extensions/extensions.module.js';
import { GroupsModule } from './groups/groups.module.js';
import { IdentitiesModule } from './identities/identities.module.js';
import { NarrowingsModule } from './narrowings/narrowings.module.js';
import { PasskeysModule } from './passkeys/passkeys.module.js';
import { Recovery } from './recovery.js';
import { RejectionsConsumer } from './rejections.consumer.js';
import { RevocationsModule } from './revocations/revocations.module.js';
import { SchedulesModule } from './schedules/schedules.module.js';
import { ScimModule } from './scim/scim.module.js';
import { SignalsModule } from './signals/signals.module.js';
import { StageModule } from './stage.module.js';
import { StopsModule } from './stops/stops.module.js';
import { TasksModule } from './tasks/tasks.module.js';
import { TeamsModule } from './teams/teams.module.js';

/** The authority log and the leak screen are global. Each subject imports whatever else it needs. */
@Module({
  imports: [
    AuthorityModule,
    needsOfLog({ promptness: false }),
    LeakScreenModule,
    IdentitiesModule,
    PasskeysModule,
    TasksModule,
    AuthorizationsModule,
    SchedulesModule,
    NarrowingsModule,
    ExtensionsModule,
    ElevationsModule,
    DiscoveriesModule,
    GroupsModule,
    RevocationsModule,
    StopsModule,
    ScimModule,
    TeamsModule,
    SignalsModule,
    StageModule,
  ],
  controllers: [RejectionsConsumer],
  providers: [Recovery],
})
export class GrantsModule {}
