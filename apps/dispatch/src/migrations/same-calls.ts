import { migration } from '#database';

export const sameCalls = migration(
  'SameCalls1798000000410',
  `ALTER TABLE dispatch.attempts ADD call text;
   CREATE INDEX ON dispatch.attempts (call) WHERE ended_at = 'infinity';`,
);
