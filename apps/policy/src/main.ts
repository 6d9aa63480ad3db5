import { authorityCopiesMigration, authorityDigestsMigration, authorityKeysMigration } from '#authority-log';
import { runService, ServiceEnvironment } from '#service';
import { BundleRow } from './bundles/bundle.entity.js';
import { ProposalRow } from './bundles/proposal.entity.js';
import { ExposureRow } from './exposure/exposure.entity.js';
import { IntentRow } from './intents/intent.entity.js';
import { bundleHistory } from './migrations/bundle-history.js';
import { contents } from './migrations/contents.js';
import { erasure } from './migrations/erasure.js';
import { exposureNotices } from './migrations/exposure-notices.js';
import { feedback } from './migrations/feedback.js';
import { grounding } from './migrations/grounding.js';
import { initial } from './migrations/initial.js';
import { recordsByPrincipal } from './migrations/records-by-principal.js';
import { repeats } from './migrations/repeats.js';
import { salts } from './migrations/salts.js';
import { shortLine } from './migrations/short-line.js';
import { whereabouts } from './migrations/whereabouts.js';
import { PolicyModule } from './policy.module.js';

await runService({
  name: 'policy',
  module: PolicyModule,
  environment: ServiceEnvironment,
  entities: [IntentRow, ExposureRow, BundleRow, ProposalRow],
  migrations: [
    authorityKeysMigration('policy'),
    authorityDigestsMigration('policy'),
    authorityCopiesMigration('policy'),
    initial,
    bundleHistory,
    contents,
    salts,
    repeats,
    exposureNotices,
    recordsByPrincipal,
    erasure,
    feedback,
    whereabouts,
    grounding,
    shortLine,
  ],
});
