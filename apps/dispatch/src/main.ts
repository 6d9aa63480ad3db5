import { authorityCopiesMigration, authorityDigestsMigration, authorityKeysMigration } from '#authority-log';
import { runService } from '#service';
import { AttemptRow } from './attempts/attempt.entity.js';
import { ReservationRow } from './budgets/reservation.entity.js';
import { DispatchEnvironment } from './config.js';
import { SuspensionRow } from './connectors/suspensions/suspension.entity.js';
import { DispatchModule } from './dispatch.module.js';
import { IntentRow } from './intents/intent.entity.js';
import { LinkRow } from './links/link.entity.js';
import { initial } from './migrations/initial.js';
import { links } from './migrations/links.js';
import { mcpSessions } from './migrations/mcp-sessions.js';
import { rejectedIssuances } from './migrations/rejected-issuances.js';
import { reportedDoubts } from './migrations/reported-doubts.js';
import { sameCalls } from './migrations/same-calls.js';
import { shortLine } from './migrations/short-line.js';
import { suspensions } from './migrations/suspensions.js';

await runService({
  name: 'dispatch',
  module: DispatchModule,
  environment: DispatchEnvironment,
  entities: [IntentRow, AttemptRow, ReservationRow, SuspensionRow, LinkRow],
  migrations: [
    authorityKeysMigration('dispatch'),
    authorityDigestsMigration('dispatch'),
    authorityCopiesMigration('dispatch'),
    initial,
    suspensions,
    sameCalls,
    reportedDoubts,
    links,
    mcpSessions,
    rejectedIssuances,
    shortLine,
  ],
});
