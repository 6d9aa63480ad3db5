import { migration } from '#database';

export const repeats = migration(
  'Repeats1798000000410',
  `ALTER TABLE policy.intents
     ADD changes_task uuid,
     ADD ended_at timestamptz(3),
     ADD delivered boolean NOT NULL DEFAULT false;
   -- Older rows do not name their task, so the MCP server's are filed under their grant.
   UPDATE policy.intents SET changes_task = grant_id, ended_at = CASE WHEN sequence > 0 THEN created_at END
   WHERE request_id ~ '^mcp-[0-9a-f]{32}-[0-9]+$';
   CREATE INDEX ON policy.intents (changes_task, ended_at) WHERE changes_task IS NOT NULL;
   CREATE INDEX ON policy.intents (grant_id, submission) WHERE request_id LIKE 'mcp-%';

   CREATE TABLE policy.unknowns (
     intent_id uuid PRIMARY KEY,
     tenant text NOT NULL,
     principal text NOT NULL,
     tool text NOT NULL,
     call text NOT NULL
   );
   CREATE INDEX ON policy.unknowns (tenant, principal, tool, call);
   -- Known by their arguments as submitted, until dispatch has announced them again with their effect.
   INSERT INTO policy.unknowns
   SELECT id, tenant, principal, tool, submission FROM policy.intents WHERE state = 'unknown' AND tool IS NOT NULL;`,
);
