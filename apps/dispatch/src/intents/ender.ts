import { Injectable } from '@nestjs/common';
import { toTime, type Outcome, type Result } from '#contracts';
import { Signer } from '#crypto';
import type { Transaction } from '#database';
import { canReach } from '#domain';
import type { VerifiedDossier } from '#dossier';
import { Events } from '#service';
import { endAttempts } from '../attempts/attempt.entity.js';
import { refund } from '../budgets/budgets.js';
import type { IntentRow } from './intent.entity.js';

export interface Ending extends Pick<Outcome, 'status' | 'reason' | 'externalId' | 'reconciliation'> {
  result?: Result | undefined;
  /** The worker that made the attempt has not been heard from. */
  isUnreported?: boolean;
}

export interface Ended {
  row: IntentRow;
  dossier: VerifiedDossier;
  ending: Ending;
}

/** What an outcome changes in its row. */
export function closedAs(
  { status, reconciliation }: Omit<Ending, 'result'>,
  dossier: VerifiedDossier,
): Partial<IntentRow> {
  // Only these can still be followed by another outcome, or be contradicted.
  const isKept = status === 'unknown' || reconciliation !== undefined;
  return {
    state: status,
    dossier: isKept ? dossier.toJSON() : null,
    sealed: null,
    // It may hold the downstream's answer.
    doubt: null,
    awaitsIssuance: false,
    dueAt: null,
  };
}

/** A worker that seems to have vanished may only be frozen, and can still send when it wakes. */
const mayYetArrive = ({ ending }: Ended): boolean =>
  ending.status === 'unknown' || ending.isUnreported === true;

/** Writes outcomes. The caller holds the rows' locks, and saves the rows afterwards. */
@Injectable()
export class Ender {
  constructor(
    private readonly signer: Signer,
    private readonly events: Events,
  ) {}

  async end(tx: Transaction, ended: Ended[]): Promise<void> {
    for (const { row, dossier: open, ending } of ended) {
      const { result, isUnreported, ...outcome } = ending;
      if (!canReach(row.state, outcome.status))
        throw new RangeError(`An intent cannot go from ${row.state} to ${outcome.status}.`);

      const sequence = (open.outcome?.sequence ?? 0) + 1;
      const dossier = open.append(
        {
          kind: 'outcome',
          at: toTime(Date.now()),
          sequence,
          ...outcome,
          resultDigest: result && open.digestOfResult(result),
        },
        this.signer,
      );
      tx.emit(this.events.parcel('ended', { dossier, result }));
      Object.assign(row, closedAs(outcome, dossier));
    }

    const attempted = ended.filter(({ row }) => row.attempts > 0);
    await endAttempts(
      tx,
      attempted.flatMap((each) => (mayYetArrive(each) ? [] : each.row.id)),
    );
    await refund(
      tx,
      attempted.flatMap(({ row }) => (row.state === 'failed' || row.state === 'denied' ? row.id : [])),
    );
  }
}
