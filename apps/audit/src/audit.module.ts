import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { AuthorityViewModule, needsOfLog } from '#authority-log';
import { RestoreGuard, Stage } from '#stage';
import { AlertsConsumer } from './alerts/alerts.consumer.js';
import { AlertsController } from './alerts/alerts.controller.js';
import { AlertsService } from './alerts/alerts.service.js';
import { BundleWatch } from './alerts/bundle-watch.js';
import { Filer } from './filing/filer.js';
import { Ledger } from './filing/ledger.js';
import { RecordsConsumer } from './filing/records.consumer.js';
import { Sealer } from './filing/sealer.js';
import { HistoryConsumer } from './history/history.consumer.js';
import { HistoryService } from './history/history.service.js';
import { EvidenceService } from './log/evidence.service.js';
import { Intakes } from './log/intakes.js';
import { LogController } from './log/log.controller.js';
import { MerkleLog } from './log/merkle-log.js';
import { ProofsService } from './log/proofs.service.js';
import { Finder } from './records/finder.js';
import { RecordsController } from './records/records.controller.js';
import { RecordsService } from './records/records.service.js';
import { ReplayService } from './replay/replay.service.js';
import { ReportsController } from './reports/reports.controller.js';
import { ReportsService } from './reports/reports.service.js';
import { RetentionController } from './retention/retention.controller.js';
import { RetentionService } from './retention/retention.service.js';
import { SuggestService } from './suggest/suggest.service.js';
import { ReadsInterceptor } from './trail/reads.interceptor.js';
import { TrailConsumer } from './trail/trail.consumer.js';
import { TrailController } from './trail/trail.controller.js';
import { TrailService } from './trail/trail.service.js';
import { Turns } from './turns.js';

@Module({
  imports: [AuthorityViewModule, needsOfLog({ grants: false, promptness: false })],
  controllers: [
    AlertsConsumer,
    AlertsController,
    ReportsController,
    HistoryConsumer,
    LogController,
    RecordsConsumer,
    RecordsController,
    RetentionController,
    TrailConsumer,
    TrailController,
  ],
  providers: [
    Stage,
    RestoreGuard,
    AlertsService,
    BundleWatch,
    ReplayService,
    SuggestService,
    ReportsService,
    HistoryService,
    EvidenceService,
    Intakes,
    MerkleLog,
    ProofsService,
    Finder,
    RecordsService,
    Filer,
    Ledger,
    Sealer,
    Turns,
    RetentionService,
    TrailService,
    { provide: APP_INTERCEPTOR, useClass: ReadsInterceptor },
  ],
})
export class AuditModule {}
