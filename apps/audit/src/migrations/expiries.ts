import { migration } from '#database';

// Records that an administrator has erased already are listed too, because other services may still hold their values.
export const expiries = migration(
  'Expiries1798000000520',
  `ALTER TABLE audit.retentions ADD rules json NOT NULL DEFAULT '[]';

   CREATE TABLE audit.expiries (
     id uuid PRIMARY KEY,
     tenant text NOT NULL,
     kind text NOT NULL,
     principal text,
     since timestamptz(3) NOT NULL,
     keep_until timestamptz(3) NOT NULL,
     due_at timestamptz(3) NOT NULL
   );

   INSERT INTO audit.expiries
   SELECT id, tenant, 'intent', principal, decided_at, keep_until, keep_until FROM ledger.records
   CROSS JOIN LATERAL (
     SELECT coalesce(max(keep_until), decided_at) AS keep_until FROM ledger.documents WHERE intent_id = id) AS kept
   CROSS JOIN LATERAL (
     SELECT min(substr(term, length(tenant || ' principal ') + 1)) AS principal
     FROM unnest(terms) AS term WHERE starts_with(term, tenant || ' principal ')) AS whose
   WHERE NOT tenant || ' status unknown' = ANY(terms)
   ON CONFLICT DO NOTHING;

   INSERT INTO audit.expiries
   SELECT subject::uuid, tenant, 'plan', NULL, at, at, at FROM ledger.trail
   WHERE kind = 'plan' AND action IN ('approved', 'rejected', 'expired', 'cancelled')
   ON CONFLICT DO NOTHING;

   CREATE INDEX ON audit.expiries (tenant, due_at);`,
);
