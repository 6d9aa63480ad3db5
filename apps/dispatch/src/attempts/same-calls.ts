import { Injectable } from '@nestjs/common';
import { HOUR, reason } from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { callDigestOf, deny, type Ruling } from '#domain';
import { VerifiedDossier } from '#dossier';
import { Events, Lifecycle } from '#service';
import { wholeDossier, type StoredDossier } from '../intents/intent.entity.js';

const BATCH = 100;

/** The open attempts of one call, by any intent. */
interface Open {
  call: string;
  /** One of the intents whose outcome is unknown. */
  unknown: string | null;
  /** An answer was lost, and dispatch is still trying to resolve the doubt. */
  isResolving: boolean;
  since: Date;
}

const behindUnknown = (intentId: string): Ruling =>
  deny(
    reason(
      'approval_insufficient',
      `This may have happened already: since it was proposed, the same call has ended with an unknown outcome, as intent ${intentId}. If it is still wanted, propose it again, under a new request id, and a person is asked.`,
    ),
    'approval',
  );

export type Obstacle = Ruling | 'wait';

function obstacleOf(
  { unknown, isResolving, since }: Open,
  { decision, effect }: VerifiedDossier,
): Obstacle | undefined {
  if (unknown !== null) return behindUnknown(unknown);
  // A payment proposed while the same one was out may be the retry of an agent that has tired of waiting.
  const mayBeRetry = effect.category === 'funds' && since.getTime() < Date.parse(decision.at);
  return isResolving || mayBeRetry ? 'wait' : undefined;
}

/**
 * Holds back a call that was allowed or approved before the same call, in another intent, came into doubt. Whoever
 * allowed it did not know that it may have happened already.
 */
@Injectable()
export class SameCalls {
  constructor(
    private readonly keyring: Keyring,
    private readonly events: Events,
    database: Database,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => database.transaction((tx) => this.#digestOldAttempts(tx)));
  }

  /** By id, which of these intents must wait or be denied. None for a sandbox is, where twice does no harm. */
  async obstacles(
    tx: Transaction,
    intents: { dossier: VerifiedDossier; callDigest: string }[],
  ): Promise<Map<string, Obstacle | undefined>> {
    const guarded = intents.filter(
      ({ dossier: { decision, effect } }) =>
        !decision.unresolved && effect.category !== 'read' && !effect.sandbox,
    );
    if (guarded.length === 0) return new Map();
    const rows = await tx.query<Open>(
      `SELECT call, max(id::text) FILTER (WHERE state = 'unknown') AS unknown,
         coalesce(bool_or((doubt->>'round')::int > 0), false) AS "isResolving", min(started_at) AS since
       FROM dispatch.attempts JOIN dispatch.intents ON id = intent_id
       WHERE call = ANY($1) AND ended_at = 'infinity' AND state IN ('dispatching', 'unknown') GROUP BY call`,
      [guarded.map(({ callDigest }) => callDigest)],
    );
    const byCall = new Map(rows.map((open) => [open.call, open]));
    return new Map(
      guarded.map(({ dossier, callDigest }) => {
        const open = byCall.get(callDigest);
        return [dossier.intentId, open && obstacleOf(open, dossier)];
      }),
    );
  }

  /**
   * Gives a call digest to the open attempts that the first release stored without one. Policy kept no effect for their
   * unknown outcomes, so those are announced again. Returns whether there may be more.
   */
  async #digestOldAttempts(tx: Transaction): Promise<boolean> {
    const rows = await tx.query<StoredDossier>(
      `SELECT dossier, additions FROM dispatch.intents
       WHERE dossier IS NOT NULL
         AND id IN (SELECT intent_id FROM dispatch.attempts WHERE call IS NULL AND ended_at = 'infinity')
       LIMIT $1 FOR UPDATE SKIP LOCKED`,
      [BATCH],
    );
    for (const row of rows) {
      const dossier = VerifiedDossier.verify(wholeDossier(row), this.keyring);
      await tx.query(
        `UPDATE dispatch.attempts SET call = $2 WHERE intent_id = $1 AND ended_at = 'infinity'`,
        [dossier.intentId, callDigestOf(dossier.effect)],
      );
      if (dossier.outcome?.status === 'unknown' && dossier.outcome.resultDigest === undefined)
        tx.emit(this.events.handOn('ended', { dossier }));
    }
    return rows.length === BATCH;
  }
}
