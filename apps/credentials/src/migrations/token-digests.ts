import { migration } from '#database';

export const tokenDigests = migration(
  'TokenDigests1798000000610',
  `ALTER TABLE credentials.issuances ADD COLUMN tokens json NOT NULL DEFAULT '[]';`,
);
