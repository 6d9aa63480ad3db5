import { Module } from '@nestjs/common';
import { AuthorityModule } from '#authority-log';
import { ENVIRONMENT } from '#service';
import { PastDossiers, RestoreGuard, Stage } from '#stage';
import { AttemptsService } from './attempts/attempts.service.js';
import { ResultsService } from './attempts/results.service.js';
import { SameCalls } from './attempts/same-calls.js';
import { InquiriesConsumer } from './budgets/inquiries.consumer.js';
import type { DispatchEnvironment } from './config.js';
import { ConnectorsModule } from './connectors/connectors.module.js';
import { ContentLoader } from './contents/content-loader.js';
import { ArrivalsService } from './intents/arrivals.service.js';
import { IntentStore } from './intents/intent-store.js';
import { IntentsConsumer } from './intents/intents.consumer.js';
import { Lanes } from './lanes/lanes.js';
import { Worker } from './lanes/worker.js';
import { LinksModule } from './links/links.module.js';
import { ReconciliationsController } from './reconciliations/reconciliations.controller.js';
import { ReconciliationsService } from './reconciliations/reconciliations.service.js';
import { Recovery } from './recovery.js';
import { RevocationsService } from './revocations/revocations.service.js';

@Module({
  imports: [AuthorityModule, ConnectorsModule, LinksModule],
  controllers: [IntentsConsumer, InquiriesConsumer, ReconciliationsController],
  providers: [
    Stage,
    ContentLoader,
    IntentStore,
    AttemptsService,
    ResultsService,
    SameCalls,
    {
      provide: Lanes,
      useFactory: ({ WRIT_CONNECTOR_SLOTS }: DispatchEnvironment) => new Lanes(WRIT_CONNECTOR_SLOTS),
      inject: [ENVIRONMENT],
    },
    Worker,
    ArrivalsService,
    RevocationsService,
    ReconciliationsService,
    PastDossiers,
    RestoreGuard,
    Recovery,
  ],
})
export class DispatchModule {}
