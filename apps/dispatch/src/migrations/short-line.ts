import { compressed, migration } from '#database';

export const shortLine = migration(
  'ShortLine1798000010100',
  `ALTER TABLE dispatch.intents ADD additions json, ADD size integer NOT NULL DEFAULT 0;
   UPDATE dispatch.intents SET size = length(dossier::text) WHERE due_at IS NOT NULL AND dossier IS NOT NULL;
   ${compressed('dispatch.intents', ['dossier', 'additions', 'doubt'])}

   ALTER TABLE dispatch.attempts DROP CONSTRAINT attempts_approval_id_key;
   CREATE UNIQUE INDEX ON dispatch.attempts (approval_id) WHERE approval_id IS NOT NULL;

   CREATE FUNCTION dispatch.require_unchanged(is_unchanged boolean) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
     IF NOT is_unchanged THEN RAISE check_violation USING MESSAGE = 'An intent has changed since it was read.'; END IF;
   END $$;`,
);
