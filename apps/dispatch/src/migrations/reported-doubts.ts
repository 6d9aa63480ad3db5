import { migration } from '#database';

// The first release marked a doubt that no worker had reported only by this message. The JSON is changed as text,
// because PostgreSQL can read no field of a document that has a NUL in one of its strings.
export const reportedDoubts = migration(
  'ReportedDoubts1798000000700',
  `UPDATE dispatch.intents
   SET doubt = ('{"isReported":'
     || (strpos(doubt::text, '"message":"The worker that sent the request stopped before it heard back."') = 0)
     || ',' || substr(doubt::text, 2))::json
   WHERE due_at IS NOT NULL AND doubt IS NOT NULL`,
);
