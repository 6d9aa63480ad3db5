import { compressed, migration } from '#database';

export const parkedSizes = migration(
  'ParkedSizes1798000010100',
  `ALTER TABLE credentials.parked ADD size integer GENERATED ALWAYS AS (octet_length(dossier::text)) STORED;
   ${compressed('credentials.parked', ['dossier'])}`,
);
