import { InvalidInput, State, Status, type Outcome } from '#contracts';
import { textArray, type Transaction } from '#database';
import { canReach, hideMembers } from '#domain';
import type { VerifiedDossier, VerifiedMessage } from '#dossier';
import { IntentRow } from '../intents/intent.entity.js';

export interface Ending {
  dossier: VerifiedDossier;
  outcome: Outcome;
  /** As this outcome left it. */
  row: IntentRow;
  /** The row had this outcome already. */
  isRepeat: boolean;
}

const MOVES = State.options.flatMap((from) =>
  Status.options.filter((to) => canReach(from, to)).map((to) => `'${from} ${to}'`),
);

/** The guard leaves a row alone if the outcome is a duplicate, or out of date. */
const END = `
  UPDATE policy.intents SET state = given.status, sequence = given.number::integer, reason = given.why::json,
    result = given.answer::json, feedback = given.words, dossier = NULL, overdue_at = NULL,
    ended_at = coalesce(ended_at, clock_timestamp())
  FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
    AS given (intent, status, number, why, answer, words)
  WHERE id = ANY($1::text[]::uuid[]) AND id = given.intent::uuid AND sequence < given.number::integer
    AND state || ' ' || given.status IN (${MOVES.join(', ')})
  RETURNING id, submission, tenant, integration, request_id AS "requestId", grant_id AS "grant", repeaters, tool,
    result_terms AS "resultTerms", result_exposure AS "resultExposure"`;

/** Of distinct intents. */
async function storeOnce(tx: Transaction, messages: VerifiedMessage[]): Promise<Ending[]> {
  const given = messages.flatMap(({ dossier, result: whole }) => {
    const { outcome, approval, decision } = dossier;
    if (!outcome) return [];
    const { reason, result = null } = hideMembers(decision.effect, outcome.reason, whole);
    const { intentId: id, status: state, sequence } = outcome;
    return {
      dossier,
      outcome,
      change: { id, state, sequence, reason, result, feedback: approval?.feedback ?? null },
    };
  });
  const columns = given.map(({ change: { id, state, sequence, reason, result, feedback } }) => [
    ...[id, state, String(sequence), JSON.stringify(reason), result && JSON.stringify(result), feedback],
  ]);
  const changed = await tx.query<IntentRow>(
    END,
    [0, 1, 2, 3, 4, 5].map((column) => textArray(columns.map((values) => values[column] ?? null))),
  );
  const rows = new Map(changed.map((row) => [row.id, row]));
  const others = await tx.lockAll(
    IntentRow,
    given.flatMap(({ change: { id } }) => (rows.has(id) ? [] : id)),
  );
  return given.flatMap(({ change, ...ending }): Ending[] => {
    const [row, other] = [rows.get(change.id), others.get(change.id)];
    if (row) return [{ ...ending, row: Object.assign(row, change), isRepeat: false }];
    if (!other) throw new InvalidInput('policy does not know this intent');
    // Two services can each end an intent, and only the ending that was stored may be said again.
    const isStored = other.sequence === change.sequence && other.state === change.state;
    return isStored ? [{ ...ending, row: other, isRepeat: true }] : [];
  });
}

/** Stores the outcomes, in one statement unless an intent has several. Returns those that are not out of date. */
export async function storeEndings(tx: Transaction, messages: VerifiedMessage[]): Promise<Ending[]> {
  const first = new Map(messages.toReversed().map((message) => [message.dossier.intentId, message]));
  const isFirst = (message: VerifiedMessage): boolean => first.get(message.dossier.intentId) === message;
  const endings = await storeOnce(tx, messages.filter(isFirst));
  const later = messages.filter((message) => !isFirst(message));
  return later.length === 0 ? endings : [...endings, ...(await storeEndings(tx, later))];
}
