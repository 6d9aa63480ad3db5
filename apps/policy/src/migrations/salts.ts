import { migration } from '#database';

export const salts = migration(
  'Salts1798000000510',
  `CREATE TABLE policy.task_secrets (task uuid PRIMARY KEY, secret text NOT NULL, created_at timestamptz NOT NULL DEFAULT now());
   CREATE INDEX ON policy.task_secrets (created_at);

   ALTER TABLE policy.previews ADD salt text;`,
);
