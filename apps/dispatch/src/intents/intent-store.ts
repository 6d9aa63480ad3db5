import { Injectable } from '@nestjs/common';
import { toTime } from '#contracts';
import { Keyring, Signer } from '#crypto';
import { textArray, type Transaction } from '#database';
import { keepRows, withSandboxNotice } from '#domain';
import { Events } from '#service';
import { closeAttempts } from '../attempts/attempt.entity.js';
import { Budgets, refund } from '../budgets/budgets.js';
import type { Action, Ending } from '../state/state.js';
import { IntentRow, UNREAD, type Row } from './intent.entity.js';
import { LockedIntent } from './locked-intent.js';

const LOCK = `
  SELECT id, tenant, lane, state, CASE WHEN dossier IS NOT NULL THEN '${UNREAD}' END AS dossier, additions, size,
    sealed AS ciphertext, awaits_issuance AS "awaitsIssuance", rejected_issuance AS "rejectedIssuance", attempts, doubt,
    row_budgets AS "rowBudgets", turn AS "fencingToken", due_at AS "dueAt", created_at AS "createdAt"
  FROM dispatch.intents WHERE id = ANY($1) ORDER BY id FOR UPDATE`;

const asJson = (value: object | null): string | null => value && JSON.stringify(value);

/** The columns that can change, but for the dossier, each with its type and its text. */
const CHANGING: [name: string, type: string, textOf: (row: Row) => string | null][] = [
  ['state', 'text', (row) => row.state],
  ['additions', 'json', (row) => asJson(row.additions)],
  ['sealed', 'text', (row) => row.ciphertext],
  ['awaits_issuance', 'boolean', (row) => String(row.awaitsIssuance)],
  ['rejected_issuance', 'uuid', (row) => row.rejectedIssuance],
  ['attempts', 'integer', (row) => String(row.attempts)],
  ['doubt', 'json', (row) => asJson(row.doubt)],
  ['row_budgets', 'json', (row) => asJson(row.rowBudgets)],
  ['turn', 'integer', (row) => String(row.fencingToken)],
  ['due_at', 'timestamptz', (row) => row.dueAt?.toISOString() ?? null],
];

/** Every change that matters to another worker changes one of these three. */
const versionOf = ({ state, fencingToken, attempts }: Row): string => `${state} ${fencingToken} ${attempts}`;

const UPDATE = `
  WITH updated AS (
    UPDATE dispatch.intents AS old SET ${CHANGING.map(([name, type]) => `${name} = given.${name}::${type}`).join(', ')},
      dossier = CASE given.dossier WHEN '${UNREAD}' THEN old.dossier ELSE given.dossier::json END
    FROM unnest($1::uuid[], $2::text[], $3::text[], ${CHANGING.map((_, index) => `$${index + 4}::text[]`).join(', ')})
      AS given (id, version, dossier, ${CHANGING.map(([name]) => name).join(', ')})
    WHERE old.id = ANY($1) AND old.id = given.id AND concat_ws(' ', old.state, old.turn, old.attempts) = given.version
    RETURNING 1
  )
  SELECT dispatch.require_unchanged(count(*) = cardinality($1)) FROM updated`;

/** Locks and saves intents by the batch, so the number of statements does not grow with the number of intents. */
@Injectable()
export class IntentStore {
  constructor(
    private readonly keyring: Keyring,
    private readonly signer: Signer,
    private readonly events: Events,
  ) {}

  async lock(tx: Transaction, ids: string[]): Promise<Map<string, LockedIntent>> {
    const rows = await tx.lockAll(IntentRow, ids);
    return new Map(Array.from(rows, ([id, row]) => [id, new LockedIntent(row, this.keyring)]));
  }

  /** For a caller that holds their dossiers. */
  async lockWithoutDossiers(tx: Transaction, ids: string[]): Promise<Map<string, LockedIntent>> {
    const rows = await tx.query<Row>(LOCK, [ids]);
    return new Map(rows.map((row) => [row.id, new LockedIntent(row, this.keyring)]));
  }

  /** Those of the ids that have a row. */
  async known(tx: Transaction, ids: string[]): Promise<Set<string>> {
    const rows = await tx.query<{ id: string }>('SELECT id FROM dispatch.intents WHERE id = ANY($1)', [ids]);
    return new Set(rows.map(({ id }) => id));
  }

  /** @param condition the SQL after `WHERE`, which may no longer hold once the locks are granted */
  async lockWhere(tx: Transaction, condition: string, parameters: unknown[]): Promise<LockedIntent[]> {
    const rows = await tx.query<{ id: string }>(
      `SELECT id FROM dispatch.intents WHERE ${condition}`,
      parameters,
    );
    const ids = rows.map(({ id }) => id);
    return [...(await this.lock(tx, ids)).values()];
  }

  /**
   * Stores the new states, publishes the outcomes, closes attempts and refunds. Other actions are the caller's.
   * The transaction fails with refused data if a new intent has a row, or another's row is not as it was read.
   */
  async save(tx: Transaction, locked: Iterable<LockedIntent>): Promise<void> {
    const intents = [...locked];
    const idsTo = (wanted: Action['kind']): string[] =>
      intents.flatMap(({ row, actions }) => (actions.some(({ kind }) => kind === wanted) ? row.id : []));
    const ended = intents.flatMap((intent) =>
      intent.actions.flatMap((action) => (action.kind === 'publish outcome' ? { intent, ...action } : [])),
    );
    const budgets = await Budgets.lock(
      tx,
      ended.flatMap(({ intent, ending }) => (ending.result ? intent.row.rowBudgets : [])),
    );
    for (const { intent, ending } of ended) this.#publish(tx, intent, chargeRows(budgets, intent, ending));
    await this.#write(tx, intents);
    budgets.save();
    closeAttempts(tx, idsTo('close attempt'));
    refund(tx, idsTo('refund'));
  }

  async #write(tx: Transaction, intents: LockedIntent[]): Promise<void> {
    const inserted: Row[] = [];
    const updated: { before: Row; after: Row }[] = [];
    for (const intent of intents) {
      const after = intent.rowToWrite();
      if (after && intent.isNew) inserted.push(after);
      else if (after) updated.push({ before: intent.row, after });
    }
    await tx.writeAll<Row>(IntentRow, inserted);
    if (updated.length === 0) return;
    // In the order in which others lock them.
    updated.sort((a, b) => (a.after.id < b.after.id ? -1 : 1));
    const rows = updated.map(({ after }) => after);
    tx.send(UPDATE, [
      rows.map(({ id }) => id),
      textArray(updated.map(({ before }) => versionOf(before))),
      textArray(rows.map(({ dossier }) => (dossier === UNREAD ? UNREAD : asJson(dossier)))),
      ...CHANGING.map(([, , textOf]) => textArray(rows.map(textOf))),
    ]);
  }

  #publish(tx: Transaction, intent: LockedIntent, ending: Ending): void {
    const { result, rowsAt, mayStillArrive, ...outcome } = ending;
    const { dossier } = intent;
    const sequence = (dossier.outcome?.sequence ?? 0) + 1;
    const resultDigest = result && dossier.digestOfResult(result);
    const reason = withSandboxNotice(dossier.effect, outcome.reason);
    intent.append(
      { kind: 'outcome', at: toTime(Date.now()), sequence, ...outcome, reason, resultDigest },
      this.signer,
    );
    tx.emit(this.events.handOn('ended', { dossier: intent.dossier, result }));
  }
}

/** Cuts the result to the rows that its budgets have left, and charges those. */
function chargeRows(budgets: Budgets, { row, dossier }: LockedIntent, ending: Ending): Ending {
  if (!ending.result || row.rowBudgets.length === 0) return ending;
  const { result, rows } = keepRows(ending.result, ending.rowsAt, budgets.rowsLeft(row.rowBudgets));
  // An intent is charged once, and a late success can follow an `unknown` that came with an answer.
  if (dossier.outcome?.resultDigest === undefined) budgets.takeRows(row.id, row.rowBudgets, rows);
  return { ...ending, result };
}
