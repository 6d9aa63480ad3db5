import { migration } from '#database';

export const restorations = migration(
  'Restorations1798000000200',
  'CREATE TABLE grants.restorations (request_id text PRIMARY KEY)',
);
