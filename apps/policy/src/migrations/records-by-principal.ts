import { migration } from '#database';

// The stored counts name no principal, and the stored intents name no agent. So each principal inherits an agent's
// count for a day, up to the number of their own intents that ended in that way on that day.
export const recordsByPrincipal = migration(
  'RecordsByPrincipal1798000000430',
  `WITH shared AS (DELETE FROM policy.endings RETURNING *),
   agents AS (SELECT agent, day, ending, sum(count) AS count FROM shared GROUP BY 1, 2, 3),
   principals AS (
     SELECT tenant, principal, created_at::date AS day, ending, count(*) AS count
     FROM policy.intents,
       unnest(ARRAY[state, CASE WHEN reason->>'code' = 'approval_rejected' THEN 'rejected' END]) AS ending
     GROUP BY 1, 2, 3, 4)
   INSERT INTO policy.endings
   SELECT agent || chr(10) || principal, day, ending, least(agents.count, principals.count), true
   FROM agents JOIN principals USING (day, ending)
   WHERE tenant = split_part(agent, ' ', 1) AND agents.count > 0;`,
);
