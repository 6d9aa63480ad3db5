import { migration } from '#database';

export const exposureNotices = migration(
  'ExposureNotices1798000000420',
  `ALTER TABLE policy.exposures ADD announced boolean NOT NULL DEFAULT false;
   CREATE INDEX ON policy.exposures (marked_at) WHERE NOT announced;`,
);
