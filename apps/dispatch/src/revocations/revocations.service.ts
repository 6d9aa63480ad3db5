import { Injectable } from '@nestjs/common';
import { AuthorityView, followRevocations, type LoggedRevocation } from '#authority-log';
import type { InFlight, Settlement } from '#contracts';
import { Database, type Transaction } from '#database';
import { Events, Lifecycle } from '#service';
import { raiseFence } from './fences.js';

/** Settles each revocation once: raises the tenant's fence, and lists the attempts that were already in flight. */
@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    view: AuthorityView,
    lifecycle: Lifecycle,
  ) {
    followRevocations(view, lifecycle, (revocations) => this.#settle(revocations));
  }

  #settle(revocations: LoggedRevocation[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      const rows = await tx.query<{ id: string }>(
        'INSERT INTO dispatch.settlements SELECT unnest($1::uuid[]) ORDER BY 1 ON CONFLICT DO NOTHING RETURNING revocation_id AS id',
        [revocations.map(({ revocation }) => revocation.id)],
      );
      const unsettled = new Set(rows.map(({ id }) => id));
      for (const logged of revocations.filter(({ revocation }) => unsettled.delete(revocation.id))) {
        const { tenant, revocation, position } = logged;
        await raiseFence(tx, tenant, position);
        const settlement: Settlement = { tenant, revocation, inFlight: await this.#inFlight(tx, logged) };
        tx.emit(this.events.notice('settled', revocation.id, settlement));
      }
    });
  }

  /** Not only what is still open: an attempt that ended between the revocation and now was in flight too. */
  #inFlight(tx: Transaction, { tenant, revocation, position }: LoggedRevocation): Promise<InFlight[]> {
    return tx.query(
      `SELECT DISTINCT intent_id AS "intentId", request_id AS "requestId", tool FROM dispatch.attempts
       WHERE tenant = $1 AND ended_at >= $2 AND position < $3 AND $4 = ANY(depends_on) ORDER BY 1`,
      [tenant, revocation.at, position, `${revocation.kind}:${revocation.target}`],
    );
  }
}
