import { migration } from '#database';

export const erasure = migration(
  'Erasure1798000000520',
  `ALTER TABLE policy.intents ADD is_erasable boolean NOT NULL DEFAULT false;
   CREATE INDEX ON policy.intents (id) WHERE is_erasable;`,
);
