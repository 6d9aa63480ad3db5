import { migration } from '#database';

export const rolesByPrincipal = migration(
  'RolesByPrincipal1798000000410',
  `UPDATE approvals.askings SET counter = counter || chr(10) || principal
   FROM approvals.requests
   WHERE requests.id = askings.id AND starts_with(counter, 'asking/' || tenant || '/the role ');`,
);
