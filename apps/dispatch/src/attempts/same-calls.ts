import { Injectable } from '@nestjs/common';
import { HOUR, reason, type Dossier } from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { callDigestOf, deny, type Ruling } from '#domain';
import { VerifiedDossier } from '#dossier';
import { Events, Lifecycle } from '#service';
import type { Claimed, Step } from './next-step.js';

const BATCH = 100;

/** The open attempts of one call, by any intent. */
interface Open {
  call: string;
  /** One of the intents whose outcome is unknown. */
  unknown: string | null;
  /** An answer was lost, and dispatch is still trying to settle it. */
  isSettling: boolean;
  since: Date;
}

const unwarned = (intentId: string): Ruling =>
  deny(
    reason(
      'approval_insufficient',
      `This may have happened already: since it was proposed, the same call has ended with an unknown outcome, as intent ${intentId}. If it is still wanted, propose it again, under a new request id, and a person is asked.`,
    ),
    'approval',
  );

function stepBehind(
  { unknown, isSettling, since }: Open,
  { decision, effect }: VerifiedDossier,
): Step | undefined {
  if (unknown !== null) return { kind: 'deny', ruling: unwarned(unknown) };
  // A payment proposed while the same one was out may be the retry of an agent that has tired of waiting.
  const mayBeRetry = effect.category === 'funds' && since.getTime() < Date.parse(decision.at);
  return isSettling || mayBeRetry ? { kind: 'wait' } : undefined;
}

/** Holds back a call that was allowed or approved before the same call came into doubt, since nobody was told of that. */
@Injectable()
export class SameCalls {
  constructor(
    private readonly keyring: Keyring,
    private readonly events: Events,
    database: Database,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => database.transaction((tx) => this.#fileOldAttempts(tx)));
  }

  /** The same plans, but each such call waits or is denied. One that may itself have left is not touched. */
  async screen<Plan extends Claimed & { step: Step }>(tx: Transaction, plans: Plan[]): Promise<Plan[]> {
    const unsent = plans.filter(
      ({ row, step, dossier: { decision } }) =>
        step.kind === 'send' && !row.doubt && !decision.unresolved && decision.effect?.category !== 'read',
    );
    if (unsent.length === 0) return plans;
    const calls = new Map(unsent.map((plan) => [plan, callDigestOf(plan.dossier.effect)]));
    const rows = await tx.query<Open>(
      `SELECT call, max(id::text) FILTER (WHERE state = 'unknown') AS unknown,
         coalesce(bool_or((doubt->>'round')::int > 0), false) AS "isSettling", min(started_at) AS since
       FROM dispatch.attempts JOIN dispatch.intents ON id = intent_id
       WHERE call = ANY($1) AND ended_at = 'infinity' AND state IN ('dispatching', 'unknown') GROUP BY call`,
      [[...calls.values()]],
    );
    const byCall = new Map<string | undefined, Open>(rows.map((open) => [open.call, open]));
    return plans.map((plan) => {
      const open = byCall.get(calls.get(plan));
      const step = open && stepBehind(open, plan.dossier);
      return step ? { ...plan, step } : plan;
    });
  }

  /**
   * Gives a digest to open attempts from before they had one. Policy kept no effect of their unknown outcomes, so those
   * are announced again. Returns whether there may be more.
   */
  async #fileOldAttempts(tx: Transaction): Promise<boolean> {
    const rows = await tx.query<{ dossier: Dossier }>(
      `SELECT dossier FROM dispatch.intents
       WHERE dossier IS NOT NULL
         AND id IN (SELECT intent_id FROM dispatch.attempts WHERE call IS NULL AND ended_at = 'infinity')
       LIMIT $1 FOR UPDATE SKIP LOCKED`,
      [BATCH],
    );
    for (const row of rows) {
      const dossier = VerifiedDossier.verify(row.dossier, this.keyring);
      await tx.query(
        `UPDATE dispatch.attempts SET call = $2 WHERE intent_id = $1 AND ended_at = 'infinity'`,
        [dossier.intentId, callDigestOf(dossier.effect)],
      );
      if (dossier.outcome?.status === 'unknown' && dossier.outcome.resultDigest === undefined)
        tx.emit(this.events.parcel('ended', { dossier }));
    }
    return rows.length === BATCH;
  }
}
