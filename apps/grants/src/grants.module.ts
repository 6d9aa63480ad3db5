import { Module } from '@nestjs/common';
import { AuthorityModule, LeakScreenModule } from '#authority-log';
import { ExposureConsumer, ExposureCopies, RestoreGuard, Stage } from '#stage';
import { DiscoveriesController } from './discoveries/discoveries.controller.js';
import { DiscoveriesService } from './discoveries/discoveries.service.js';
import { HealthService } from './discoveries/health.service.js';
import { ElevationsController } from './elevations/elevations.controller.js';
import { ElevationsService } from './elevations/elevations.service.js';
import { ExtensionsController } from './extensions/extensions.controller.js';
import { ExtensionsService } from './extensions/extensions.service.js';
import { GroupsController } from './groups/groups.controller.js';
import { GroupsService } from './groups/groups.service.js';
import { AgentsController } from './identities/agents.controller.js';
import { IdentitiesService } from './identities/identities.service.js';
import { IdentityStore } from './identities/identity.store.js';
import { MeController } from './identities/me.controller.js';
import { RestorationsController } from './identities/restorations.controller.js';
import { RestorationsService } from './identities/restorations.service.js';
import { UsersController } from './identities/users.controller.js';
import { IntrospectionsController } from './introspections/introspections.controller.js';
import { NarrowingsController } from './narrowings/narrowings.controller.js';
import { NarrowingsService } from './narrowings/narrowings.service.js';
import { Recovery } from './recovery.js';
import { RevocationStore } from './revocations/revocation.store.js';
import { RevocationsConsumer } from './revocations/revocations.consumer.js';
import { RevocationsController } from './revocations/revocations.controller.js';
import { RevocationsService } from './revocations/revocations.service.js';
import { RunsService } from './schedules/runs.service.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { SchedulesService } from './schedules/schedules.service.js';
import { Memberships } from './scim/memberships.js';
import { ProvisioningService } from './scim/provisioning.service.js';
import { ResourcesService } from './scim/resources.service.js';
import { ScimController } from './scim/scim.controller.js';
import { TokensService } from './scim/tokens.service.js';
import { SessionsService } from './signals/sessions.service.js';
import { SignalsController } from './signals/signals.controller.js';
import { SignalsService } from './signals/signals.service.js';
import { TransmittersService } from './signals/transmitters.service.js';
import { StopsController } from './stops/stops.controller.js';
import { StopsService } from './stops/stops.service.js';
import { DelegationsService } from './tasks/delegations.service.js';
import { GrantStore } from './tasks/grant.store.js';
import { LiveGrants } from './tasks/live-grants.js';
import { TasksController } from './tasks/tasks.controller.js';
import { TasksService } from './tasks/tasks.service.js';
import { TeamsController } from './teams/teams.controller.js';
import { TeamsService } from './teams/teams.service.js';

@Module({
  imports: [AuthorityModule, LeakScreenModule],
  controllers: [
    TasksController,
    DiscoveriesController,
    ElevationsController,
    ExtensionsController,
    ExposureConsumer,
    GroupsController,
    IntrospectionsController,
    NarrowingsController,
    SchedulesController,
    MeController,
    UsersController,
    AgentsController,
    RestorationsController,
    RevocationsController,
    RevocationsConsumer,
    StopsController,
    ScimController,
    TeamsController,
    SignalsController,
  ],
  providers: [
    Stage,
    RestoreGuard,
    ExposureCopies,
    GrantStore,
    LiveGrants,
    TasksService,
    DelegationsService,
    DiscoveriesService,
    HealthService,
    ElevationsService,
    ExtensionsService,
    GroupsService,
    NarrowingsService,
    RunsService,
    SchedulesService,
    IdentityStore,
    IdentitiesService,
    RestorationsService,
    RevocationStore,
    RevocationsService,
    StopsService,
    Memberships,
    ProvisioningService,
    ResourcesService,
    TokensService,
    TeamsService,
    SessionsService,
    SignalsService,
    TransmittersService,
    Recovery,
  ],
})
export class GrantsModule {}
