import { z } from 'zod';
import { parseOwnJson, type AuditRecord, type Erased } from '#contracts';
import type { Transaction } from '#database';
import { unpack, type Evidence } from '../documents/packs.js';
import { bySize } from '../documents/stored.js';
import { termsFor } from '../records/terms.js';
import { ExpiryRow } from './expiries.js';
import { keepFor, retentionsOf } from './keep.js';

const BATCH = 250;
const BATCH_BYTES = 8 * 2 ** 20;

// An older record's documents may have come under different retentions. The database lets none go before its own.
const DUE = `
  SELECT id, tenant, kind, principal, since, keep_until AS "keepUntil", due_at AS "dueAt",
    (SELECT body FROM ledger.records WHERE records.id = expiries.id ORDER BY sequence DESC LIMIT 1) AS record,
    (SELECT max(keep_until) FROM ledger.documents WHERE intent_id = expiries.id) AS "heldUntil", now()
  FROM audit.expiries WHERE tenant = $1 AND due_at <= now() AND ($2::text IS NULL OR principal = $2)
  ORDER BY due_at LIMIT ${BATCH}`;

const ERASE = `
  DELETE FROM ledger.documents WHERE intent_id = ANY($1) AND keep_until <= now()
  RETURNING intent_id AS id, kind, digest, signature, CASE WHEN payload LIKE '%attachments%:[{%' THEN payload END AS payload`;

const ERASE_AMOUNTS = `
  UPDATE audit.facts SET amount = NULL, currency = NULL, is_unpriced = false, is_erased = true WHERE id = ANY($1)`;

/** The payload is null unless it may name attachments. */
type Deleted = Omit<Evidence, 'payload'> & { id: string; payload: string | null };

interface Due extends ExpiryRow {
  record: AuditRecord | null;
  heldUntil: Date | null;
  now: Date;
}

const Attaching = z.object({ effect: z.object({ attachments: z.array(z.object({ digest: z.string() })) }) });

const contentsOf = (decision: string): string[] =>
  Attaching.safeParse(parseOwnJson(decision)).data?.effect.attachments.map(({ digest }) => digest) ?? [];

/** Every digest that a call under way in these tasks names. */
async function neededBy(tx: Transaction, tenant: string, task: string[]): Promise<Set<string>> {
  const rows = await tx.query<{ digest: string }>(
    `SELECT DISTINCT (regexp_matches(body::text, 'sha256:[0-9a-f]{64}', 'g'))[1] AS digest FROM audit.drafts WHERE terms && $1`,
    [termsFor(tenant, { task })],
  );
  return new Set(rows.map(({ digest }) => digest));
}

/**
 * Removes a batch of due rows from `expiries` and returns them. Those that today's retention keeps longer are
 * postponed.
 */
async function takeDue(tx: Transaction, tenant: string, principal: string | undefined) {
  const retention = (await retentionsOf(tx, [tenant]))(tenant);
  const found = await tx.query<Due>(DUE, [tenant, principal ?? null]);
  const [rows = []] = await bySize(tx, found, BATCH_BYTES);
  for (const row of rows) {
    const today = row.since.getTime() + keepFor(retention, row.record ? row.record.dataClass : {});
    row.dueAt = new Date(Math.max(today, row.heldUntil?.getTime() ?? 0));
  }
  await tx.writeAll(
    ExpiryRow,
    rows.filter(({ dueAt, now }) => dueAt > now),
    'replace',
  );
  const due = rows.filter(({ dueAt, now }) => dueAt <= now);
  await tx.query('DELETE FROM audit.expiries WHERE id = ANY($1)', [due.map(({ id }) => id)]);
  return { due, more: found.length === BATCH || rows.length < found.length };
}

/** Erases one batch of a tenant's values, and returns what the other services must be told in the same transaction. */
export async function eraseDue(
  tx: Transaction,
  tenant: string,
  principal?: string,
): Promise<{ erased: number; more: boolean; notice: Erased }> {
  await tx.lock([`retention ${tenant}`]);
  const { due, more } = await takeDue(tx, tenant, principal);
  const records = due.flatMap(({ record }) => record ?? []);
  const ids = records.map(({ intentId }) => intentId);

  // Filing holds the same lock, so a dossier that is delivered again cannot put back what goes here.
  await tx.lock(ids.map((id) => `record ${id}`));
  const deleted = await tx.query<Deleted>(ERASE, [ids]);
  await tx.query(ERASE_AMOUNTS, [ids]);
  const contents = new Map(
    deleted.flatMap(({ id, payload, ...row }) =>
      (payload === null ? [] : unpack({ ...row, payload }))
        .filter(({ kind }) => kind === 'decision')
        .map((decision) => [id, contentsOf(decision.payload)] as const),
    ),
  );
  const tasks = records.flatMap(({ intentId, task }) => (contents.get(intentId)?.length ? task : []));
  const needed = await neededBy(tx, tenant, tasks);

  const intents = records.map(({ intentId: id, task, fingerprint, outcome }) => ({
    id,
    task,
    fingerprint,
    hasSucceeded: outcome?.status === 'succeeded',
    contents: (contents.get(id) ?? []).filter((digest) => !needed.has(digest)),
  }));
  const plans = due.flatMap(({ id, kind }) => (kind === 'plan' ? id : []));
  return {
    erased: new Set(deleted.map(({ id }) => id)).size,
    more,
    notice: { schema: 'writ.erased.v1', intents, plans },
  };
}
