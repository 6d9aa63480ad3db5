import { Module } from '@nestjs/common';
import { AuthorityModule, LeakScreenModule, needsOfLog } from '#authority-log';
import { ExposureConsumer, ExposureCopies, PastDossiers, RestoreGuard, Stage } from '#stage';
import { ArrivalsConsumer } from './arrivals/arrivals.consumer.js';
import { CancellationsController } from './arrivals/cancellations.controller.js';
import { CancellationsService } from './arrivals/cancellations.service.js';
import { Triage } from './arrivals/triage.js';
import type { Channel } from './channels/channel.js';
import { ALL_CHANNELS, CHANNELS } from './channels/channels.js';
import { Deliveries } from './channels/deliveries.js';
import { NoticesConsumer } from './channels/notices.consumer.js';
import { Courier } from './channels/people/courier.js';
import { Notifications } from './channels/people/notifications.js';
import { SLACK_PROVIDERS } from './channels/slack/providers.js';
import { SlackController } from './channels/slack/slack.controller.js';
import { Webhooks } from './channels/webhook/webhooks.js';
import { ConsentsController } from './consents/consents.controller.js';
import { ConsentsService } from './consents/consents.service.js';
import { Eraser } from './eraser.js';
import { Housekeeping } from './housekeeping.js';
import { ImpactController } from './impact/impact.controller.js';
import { PlanCloser } from './plans/plan-closer.js';
import { PlansController } from './plans/plans.controller.js';
import { PlansService } from './plans/plans.service.js';
import { SubmissionsService } from './plans/submissions.service.js';
import { PromptBacklog } from './prompts/prompt-quota.js';
import { Sweeper } from './prompts/sweeper.js';
import { Recovery } from './recovery.js';
import { AttachmentsController } from './requests/attachments.controller.js';
import { InboxService } from './requests/inbox.service.js';
import { RequestCloser } from './requests/request-closer.js';
import { RequestsController } from './requests/requests.controller.js';
import { VotesService } from './requests/votes.service.js';

@Module({
  imports: [AuthorityModule, needsOfLog({ promptness: false }), LeakScreenModule],
  controllers: [
    ArrivalsConsumer,
    ExposureConsumer,
    NoticesConsumer,
    RequestsController,
    AttachmentsController,
    CancellationsController,
    ConsentsController,
    Eraser,
    PlansController,
    ImpactController,
    SlackController,
  ],
  providers: [
    Stage,
    RestoreGuard,
    ExposureCopies,
    Triage,
    RequestCloser,
    InboxService,
    VotesService,
    CancellationsService,
    ConsentsService,
    SubmissionsService,
    PlansService,
    PlanCloser,
    PromptBacklog,
    Sweeper,
    Housekeeping,
    ...SLACK_PROVIDERS,
    ...CHANNELS,
    { provide: ALL_CHANNELS, inject: CHANNELS, useFactory: (...channels: Channel[]) => channels },
    Courier,
    Notifications,
    Webhooks,
    Deliveries,
    PastDossiers,
    Recovery,
  ],
})
export class ApprovalsModule {}
