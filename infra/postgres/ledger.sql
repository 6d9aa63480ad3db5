-- Audit's evidence. An administrator runs this, so that audit does not own it: audit can add and read rows, and
-- can delete only argument values whose retention has passed. It can be run again at any time.

CREATE SCHEMA IF NOT EXISTS ledger;

CREATE TABLE IF NOT EXISTS ledger.documents (
  intent_id uuid NOT NULL,
  digest text NOT NULL,
  tenant text NOT NULL,
  kind text NOT NULL,
  payload text NOT NULL,
  signature text NOT NULL,
  keep_until timestamptz(3),
  PRIMARY KEY (intent_id, digest)
);
DROP INDEX IF EXISTS ledger.documents_erasable;

CREATE TABLE IF NOT EXISTS ledger.records (
  id uuid NOT NULL,
  sequence integer NOT NULL,
  tenant text NOT NULL,
  decided_at timestamptz(3) NOT NULL,
  position float8 NOT NULL,
  terms text[] NOT NULL,
  body json NOT NULL,
  details text NOT NULL,
  leaf float8 NOT NULL,
  PRIMARY KEY (id, sequence)
);
CREATE INDEX IF NOT EXISTS records_by_time ON ledger.records (tenant, decided_at, id);
CREATE INDEX IF NOT EXISTS records_by_decision ON ledger.records (tenant, position, decided_at, id);
DROP INDEX IF EXISTS ledger.records_by_position;
CREATE INDEX IF NOT EXISTS records_by_leaf ON ledger.records (tenant, leaf);
CREATE INDEX IF NOT EXISTS records_by_term ON ledger.records USING gin (terms);

CREATE TABLE IF NOT EXISTS ledger.trail (
  id uuid PRIMARY KEY,
  tenant text NOT NULL,
  at timestamptz(3) NOT NULL,
  author text NOT NULL,
  kind text NOT NULL,
  subject text NOT NULL,
  action text NOT NULL,
  payload text NOT NULL,
  signature text NOT NULL,
  leaf float8 NOT NULL
);
CREATE INDEX IF NOT EXISTS trail_by_time ON ledger.trail (tenant, at, id);
CREATE INDEX IF NOT EXISTS trail_by_leaf ON ledger.trail (tenant, leaf);
CREATE INDEX IF NOT EXISTS trail_by_subject ON ledger.trail (tenant, kind, subject);

CREATE TABLE IF NOT EXISTS ledger.alerts (
  id uuid PRIMARY KEY,
  tenant text NOT NULL,
  at timestamptz(3) NOT NULL,
  terms text[] NOT NULL,
  body json NOT NULL
);
CREATE INDEX IF NOT EXISTS alerts_by_time ON ledger.alerts (tenant, at, id);
CREATE INDEX IF NOT EXISTS alerts_by_term ON ledger.alerts USING gin (terms);

CREATE TABLE IF NOT EXISTS ledger.changes (
  tenant text NOT NULL,
  kind text NOT NULL,
  id text NOT NULL,
  version integer NOT NULL,
  position float8 NOT NULL,
  payload text NOT NULL,
  signature text NOT NULL,
  PRIMARY KEY (tenant, kind, id, version)
);
CREATE INDEX IF NOT EXISTS changes_by_position ON ledger.changes (tenant, position);

CREATE TABLE IF NOT EXISTS ledger.runs (
  log text NOT NULL,
  first float8 NOT NULL,
  size integer NOT NULL,
  entries text NOT NULL,
  PRIMARY KEY (log, first)
);

-- The leaves that were appended before there were runs.
CREATE TABLE IF NOT EXISTS ledger.leaves (
  log text NOT NULL,
  index float8 NOT NULL,
  payload text NOT NULL,
  signature text NOT NULL,
  PRIMARY KEY (log, index)
);

CREATE TABLE IF NOT EXISTS ledger.nodes (
  log text NOT NULL,
  level integer NOT NULL,
  index float8 NOT NULL,
  hash text NOT NULL,
  PRIMARY KEY (log, level, index)
);

CREATE TABLE IF NOT EXISTS ledger.checkpoints (
  log text NOT NULL,
  size float8 NOT NULL,
  payload text NOT NULL,
  signature text NOT NULL,
  PRIMARY KEY (log, size)
);

-- lz4 costs a tenth of PostgreSQL's own method, which a server that was built without it keeps. No row is rewritten.
DO $$ BEGIN
  ALTER TABLE ledger.documents RESET (toast_tuple_target), ALTER payload SET COMPRESSION lz4;
  ALTER TABLE ledger.records RESET (toast_tuple_target), ALTER body SET COMPRESSION lz4, ALTER terms SET COMPRESSION lz4;
  ALTER TABLE ledger.runs ALTER entries SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL; END $$;

GRANT USAGE ON SCHEMA ledger TO audit;
GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA ledger TO audit;
GRANT DELETE ON ledger.documents TO audit;

ALTER TABLE ledger.documents ENABLE ROW LEVEL SECURITY;
DROP POLICY IF EXISTS reading ON ledger.documents;
CREATE POLICY reading ON ledger.documents FOR SELECT USING (true);
DROP POLICY IF EXISTS adding ON ledger.documents;
CREATE POLICY adding ON ledger.documents FOR INSERT WITH CHECK (true);
DROP POLICY IF EXISTS erasing ON ledger.documents;
CREATE POLICY erasing ON ledger.documents FOR DELETE USING (keep_until <= now());
