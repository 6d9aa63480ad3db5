import { runService, ServiceEnvironment } from '#service';
import { AlertRow, DeadLetterRow } from './alerts/alert.entities.js';
import { AuditModule } from './audit.module.js';
import { DocumentRow } from './documents/document.entity.js';
import { ChangeRow } from './history/change.entity.js';
import { CheckpointRow, LeafRow, NodeRow, RunRow } from './log/log.entities.js';
import { expiries } from './migrations/expiries.js';
import { Facts } from './migrations/facts.js';
import { initial } from './migrations/initial.js';
import { readyByTenant } from './migrations/ready-by-tenant.js';
import { Spellings } from './migrations/spellings.js';
import { FactsRow } from './records/facts.js';
import { DraftRow, RecordRow, RevisionRow } from './records/record.entity.js';
import { ExpiryRow } from './retention/expiries.js';
import { TrailRow } from './trail/trail.entity.js';

await runService({
  name: 'audit',
  module: AuditModule,
  environment: ServiceEnvironment,
  entities: [
    DocumentRow,
    DraftRow,
    FactsRow,
    RecordRow,
    RevisionRow,
    ChangeRow,
    TrailRow,
    RunRow,
    LeafRow,
    NodeRow,
    CheckpointRow,
    AlertRow,
    DeadLetterRow,
    ExpiryRow,
  ],
  migrations: [initial, expiries, Spellings, Facts, readyByTenant],
});
