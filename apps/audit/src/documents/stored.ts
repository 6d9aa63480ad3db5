import { groupBy } from '#async';
import type { Transaction } from '#database';
import { entriesOf } from '../log/runs.js';
import { slicesOf } from '../slices.js';
import type { DocumentRow } from './document.entity.js';
import { unpack, unpacked, type Evidence } from './packs.js';

type Reader = Pick<Transaction, 'query'>;

export type Stored = Evidence & Pick<DocumentRow, 'intentId' | 'keepUntil'>;

const ROWS = `
  SELECT intent_id AS "intentId", digest, kind, payload, signature, keep_until AS "keepUntil"
  FROM ledger.documents WHERE intent_id = ANY($1) AND (keep_until IS NOT NULL) = ANY($2)`;

const RUNS = `
  SELECT (SELECT entries FROM ledger.runs WHERE (log, first) = (wanted.log, wanted.first)) AS entries FROM (
    SELECT DISTINCT run.log, run.first FROM ledger.records CROSS JOIN LATERAL (
      SELECT log, first FROM ledger.runs WHERE log = tenant || '/records' AND first <= leaf ORDER BY first DESC LIMIT 1) AS run
    WHERE id = ANY($1)) AS wanted`;

// The length of a stored value is known without reading it.
const SIZES = `
  SELECT intent_id AS id, sum(octet_length(payload))::float8 AS bytes FROM ledger.documents
  WHERE intent_id = ANY($1) GROUP BY intent_id`;

/** The bytes of documents that one step of any work takes. */
const STEP_BYTES = 2 ** 20;

async function inRows(reader: Reader, ids: string[], erasable: boolean[]): Promise<Stored[]> {
  return (await reader.query<Stored>(ROWS, [ids, erasable])).flatMap((row) =>
    unpack(row).map((each) => ({ ...each, intentId: row.intentId, keepUntil: row.keepUntil })),
  );
}

async function inRuns(reader: Reader, ids: string[]): Promise<Stored[]> {
  const runs = await reader.query<{ entries: string }>(RUNS, [ids]);
  const wanted = new Set(ids);
  return runs
    .flatMap(entriesOf)
    .filter(({ id }) => wanted.has(id))
    .flatMap(({ id: intentId, documents = [] }) =>
      documents.map((each) => ({ ...unpacked(each), intentId, keepUntil: null })),
    );
}

/**
 * These intents' documents, by intent. Those with values are in `ledger.documents`. A lasting one is there too if it was
 * filed with a draft or came late, and otherwise beside its record's leaf.
 */
export async function documentsOf(
  reader: Reader,
  ids: string[],
  which: 'all' | 'values' | 'lasting' = 'all',
): Promise<Map<string, Stored[]>> {
  if (ids.length === 0) return new Map();
  const found = await Promise.all([
    inRows(reader, ids, which === 'all' ? [true, false] : [which === 'values']),
    which === 'values' ? [] : inRuns(reader, ids),
  ]);
  return groupBy(found.flat(), ({ intentId }) => intentId);
}

/** The items in order, in slices whose intents' documents are few enough bytes to be worked on at once. */
export async function bySize<Item extends { id: string | undefined }>(
  reader: Reader,
  items: Item[],
  most = STEP_BYTES,
): Promise<Item[][]> {
  if (items.length < 2) return slicesOf(items, () => 0, most);
  const rows = await reader.query<{ id: string; bytes: number }>(SIZES, [
    items.flatMap(({ id }) => id ?? []),
  ]);
  const sizes = new Map(rows.map(({ id, bytes }) => [id, bytes]));
  return slicesOf(items, ({ id = '' }) => sizes.get(id) ?? 0, most);
}
