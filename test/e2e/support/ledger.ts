/** SQL for a row for each document in the packs of the tenant `$1`, with the columns of `ledger.documents`. */
export const PACKED_DOCUMENTS = `
  SELECT intent_id, coalesce(one.digest, 'sha256:' || encode(sha256(convert_to(one.payload, 'UTF8')), 'hex')) AS digest,
    tenant, one.kind, one.payload, one.signature, keep_until
  FROM (
    SELECT intent_id, tenant, keep_until, payload::json AS pack FROM ledger.documents
    WHERE tenant = $1 AND kind IN ('values', 'lasting')
    UNION ALL
    SELECT (entry->>'id')::uuid, $1, NULL, entry->'documents' FROM ledger.runs, json_array_elements(entries::json) AS entry
    WHERE log = $1 || '/records'
  ) AS packs, json_to_recordset(pack) AS one (kind text, digest text, payload text, signature text)`;

/** SQL that stores the records of the tenant `$1` as earlier releases did: a row for each document, and for each leaf. */
export const AS_SINGLE_ROWS = `
  WITH documents AS (INSERT INTO ledger.documents ${PACKED_DOCUMENTS}),
    packs AS (DELETE FROM ledger.documents WHERE tenant = $1),
    runs AS (DELETE FROM ledger.runs WHERE log = $1 || '/records' RETURNING *)
  INSERT INTO ledger.leaves SELECT log, first + place - 1, entry->>'payload', entry->>'signature'
  FROM runs, json_array_elements(entries::json) WITH ORDINALITY AS listed (entry, place)`;
