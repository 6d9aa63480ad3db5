import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { AuthorityView, followRevocations, type LoggedRevocation } from '#authority-log';
import type { Revocation, Settlement } from '#contracts';
import { Database, type Transaction } from '#database';
import { Events, Lifecycle } from '#service';
import { newRevocationRow, RevocationRow } from './revocation.entity.js';

/**
 * Keeps a row for every revocation in the authority log, whoever appended it. Its broadcast and its settlement come
 * in either order, any number of times, at any replica.
 */
@Injectable()
export class RevocationStore {
  /** Read from the log, and perhaps not yet stored. */
  readonly #waiting = new Map<string, LoggedRevocation>();

  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly view: AuthorityView,
    lifecycle: Lifecycle,
  ) {
    view.onChange(({ change, position }) => {
      if (change.kind === 'revocation' || change.kind === 'withdrawal')
        this.#waiting.set(change.body.id, { tenant: change.tenant, revocation: change.body, position });
    });
    followRevocations(view, lifecycle, (revocations) => this.#broadcast(revocations));
  }

  /** When this resolves, a revocation that was acknowledged before the call has its row. */
  async catchUpWith(tenant: string, id: string): Promise<void> {
    await this.view.catchUp([tenant]);
    const logged = this.#waiting.get(id);
    if (logged) await this.#broadcast([logged]);
  }

  settle(settlements: Settlement[]): Promise<void> {
    return this.database.transaction(async (tx) => {
      await this.#ensureRows(tx, settlements);
      for (const { tenant, revocation, inFlight } of settlements) {
        await tx.manager.update(
          RevocationRow,
          { tenant, id: revocation.id, inFlight: IsNull() },
          { inFlight },
        );
      }
    });
  }

  async #broadcast(revocations: LoggedRevocation[]): Promise<void> {
    await this.database.transaction(async (tx) => {
      await this.#ensureRows(tx, revocations);
      for (const { tenant, revocation, position } of revocations) {
        const { id, kind, target } = revocation;
        const { affected } = await tx.manager.update(
          RevocationRow,
          { tenant, id, position: IsNull() },
          { position },
        );
        if (!affected) continue;
        const data = { kind, id: target, revocationId: id, authorityPosition: position };
        tx.emit(this.events.event({ topic: 'revocations', tenant }, 'writ.revocation.v1', id, data));
      }
    });
    for (const { revocation } of revocations) this.#waiting.delete(revocation.id);
  }

  async #ensureRows(
    tx: Transaction,
    revocations: { tenant: string; revocation: Revocation }[],
  ): Promise<void> {
    await tx.lock(revocations.map(({ revocation }) => `revocation ${revocation.id}`));
    const rows = revocations.map(({ tenant, revocation }) => newRevocationRow(tenant, revocation));
    await tx.writeAll(RevocationRow, rows, 'keep');
  }
}
