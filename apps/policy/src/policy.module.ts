import { Module } from '@nestjs/common';
import { AuthorityModule, LeakScreenModule } from '#authority-log';
import { PastDossiers, RestoreGuard, Stage } from '#stage';
import { AuthzenModule } from './authzen/authzen.module.js';
import { Activations } from './bundles/activations.js';
import { BundlesController } from './bundles/bundles.controller.js';
import { BundlesService } from './bundles/bundles.service.js';
import { HistoryService } from './bundles/history.service.js';
import { ProposalsController } from './bundles/proposals.controller.js';
import { ProposalsService } from './bundles/proposals.service.js';
import { ContentsController } from './contents/contents.controller.js';
import { ContentsService } from './contents/contents.service.js';
import { Eraser } from './erasure/eraser.js';
import { RequestsConsumer } from './grounding/requests.js';
import { AdmissionService } from './intents/admission.service.js';
import { Announcer } from './intents/announcer.js';
import { IntentScreen } from './intents/intent-screen.js';
import { IntentsConsumer } from './intents/intents.consumer.js';
import { IntentsController } from './intents/intents.controller.js';
import { IntentsService } from './intents/intents.service.js';
import { IntentsSweeper } from './intents/intents.sweeper.js';
import { Overdue } from './intents/overdue.js';
import { ApprovalsConsumer } from './outcomes/approvals.consumer.js';
import { OutcomeWatcher } from './outcomes/outcome-watcher.js';
import { OutcomesConsumer } from './outcomes/outcomes.consumer.js';
import { PreviewsService } from './previews/previews.service.js';
import { Recovery } from './recovery.js';
import { RejectionsConsumer } from './rejections.consumer.js';
import { Telemetry } from './telemetry/telemetry.js';
import { TrialsModule } from './trials/trials.module.js';

@Module({
  imports: [AuthorityModule, LeakScreenModule, AuthzenModule, TrialsModule],
  controllers: [
    BundlesController,
    ProposalsController,
    ContentsController,
    Eraser,
    IntentsController,
    IntentsConsumer,
    OutcomesConsumer,
    ApprovalsConsumer,
    RejectionsConsumer,
    RequestsConsumer,
  ],
  providers: [
    Stage,
    RestoreGuard,
    Activations,
    BundlesService,
    HistoryService,
    ProposalsService,
    ContentsService,
    PreviewsService,
    AdmissionService,
    Announcer,
    IntentScreen,
    IntentsService,
    IntentsSweeper,
    OutcomeWatcher,
    Overdue,
    PastDossiers,
    Recovery,
    Telemetry,
  ],
})
export class PolicyModule {}
