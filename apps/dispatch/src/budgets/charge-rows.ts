import type { Transaction } from '#database';
import type { Ended } from '../intents/ender.js';
import { keepRows } from '../results/rows.js';
import { Budgets } from './budgets.js';

export interface Answered extends Ended {
  /** The tool's `result.rows`. */
  rowsAt?: string | undefined;
}

/** Cuts each result to the rows that its budgets have left, and charges those. Call it in the outcome's transaction. */
export async function chargeRows(tx: Transaction, answered: Answered[]): Promise<Ended[]> {
  const budgets = await Budgets.lock(
    tx,
    answered.flatMap(({ row, ending }) => (ending.result ? row.rowBudgets : [])),
  );
  const ended = answered.map(({ row, dossier, ending, rowsAt }): Ended => {
    if (!ending.result || row.rowBudgets.length === 0) return { row, dossier, ending };
    const { result, rows } = keepRows(ending.result, rowsAt, budgets.rowsLeft(row.rowBudgets));
    // An intent is charged once, and a late success can follow an `unknown` that came with an answer.
    if (dossier.outcome?.resultDigest === undefined) budgets.takeRows(row.id, row.rowBudgets, rows);
    return { row, dossier, ending: { ...ending, result } };
  });
  await budgets.save();
  return ended;
}
