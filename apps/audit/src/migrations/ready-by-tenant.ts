import { compressed, migration } from '#database';

export const readyByTenant = migration(
  'ReadyByTenant1798000001700',
  `DO $$ BEGIN
     IF to_regclass('ledger.runs') IS NULL THEN RAISE 'The schema ledger is out of date. Run: writ migrate'; END IF;
   END $$;

   DROP INDEX audit.drafts_failed_at_decided_at_idx;
   CREATE INDEX ON audit.drafts (tenant, failed_at NULLS FIRST, decided_at) WHERE ready;
   ${compressed('audit.drafts', ['body', 'terms', 'documents'])}`,
);
