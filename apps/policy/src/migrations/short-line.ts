import { compressed, migration } from '#database';

export const shortLine = migration(
  'ShortLine1798000001000',
  compressed('policy.intents', ['result', 'dossier']),
);
