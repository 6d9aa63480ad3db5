import { Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import { AuthorityView } from '#authority-log';
import { HOUR, LIMITS, SECOND } from '#contracts';
import { Database, purge } from '#database';
import { Events, Lifecycle, Log } from '#service';
import { Clients, type OAuthConnector } from '../clients/clients.js';
import { revocation } from '../issuer/grants.js';
import { Issuers } from '../issuer/issuers.js';
import { TokenRefusal } from '../refusal.js';
import { ConnectionRow, TokensRow, type Downstream } from './connection.entity.js';
import { connectable, termsOf } from './terms.js';
import { TokenStore } from './token-store.js';

const BATCH = 20;

/** Revokes the tokens of ended connections at their issuers, and keeps trying for a week. */
@Injectable()
export class Revoker {
  readonly #loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly store: TokenStore,
    private readonly clients: Clients,
    private readonly issuers: Issuers,
    private readonly view: AuthorityView,
    private readonly events: Events,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(10 * SECOND, () => this.#sweep());
    // Every replica hears of a disconnection once it is committed.
    view.onChange(({ change }) => {
      if (change.kind === 'disconnection') this.wake();
    });
    const isOld = `downstream <> 'pending' AND (revocation ->> 'at')::timestamptz < $1`;
    lifecycle.every(HOUR, () => purge(database, 'connections', isOld, LIMITS.requestMemory));
  }

  wake(): void {
    this.#loop.wake();
  }

  /** Tries once, unless another replica holds the tokens' lease, or a try has only just failed. */
  async revoke(row: ConnectionRow): Promise<void> {
    const stored = await this.store.find(row);
    if (!row.revocation || !stored || !(await this.store.lease(stored))) return;
    let downstream: Downstream = 'failed';
    try {
      const client = await this.clients.openToRevoke(row.tenant, this.#connectorOf(row));
      downstream = await this.issuers.ask(client, revocation(await this.store.open(row, stored)));
    } catch (error) {
      if (!(error instanceof TokenRefusal)) this.log.retrying(error);
      const waited = Date.now() - Date.parse(row.revocation.at);
      if (waited < LIMITS.retention) {
        const pause = Math.min(SECOND + waited / 2, HOUR);
        await this.store.release(stored, pause);
        setTimeout(() => this.wake(), pause + 1).unref();
        return;
      }
    }
    await this.#record(row, stored, downstream);
  }

  /** Today's definition if it has the same terms, since it may name a newer secret or authority. */
  #connectorOf({ tenant, connector: id, definition, epoch }: ConnectionRow): OAuthConnector {
    const current = connectable(id, this.view.of(tenant));
    return current && termsOf(current, epoch) === termsOf(definition, epoch) ? current : definition;
  }

  #record({ tenant, id }: ConnectionRow, { generation }: TokensRow, downstream: Downstream): Promise<void> {
    return this.database.transaction(async (tx) => {
      const { affected } = await tx.manager.delete(TokensRow, { id, generation });
      if (!affected) return;
      await tx.manager.update(ConnectionRow, { id }, { downstream });
      const action = downstream === 'revoked' ? 'revoked_downstream' : 'abandoned_downstream';
      tx.emit(
        this.events.change({ tenant, by: 'writ', kind: 'connection', id, action, after: { downstream } }),
      );
    });
  }

  async #sweep(): Promise<boolean> {
    const rows = await this.database.manager
      .createQueryBuilder(ConnectionRow, 'connection')
      .innerJoin(TokensRow, 'tokens', 'tokens.id = connection.id')
      .where(`connection.downstream = 'pending' AND tokens.leased_until <= now()`)
      .orderBy('tokens.leased_until')
      .limit(BATCH)
      .getMany();
    await Promise.all(rows.map((row) => this.revoke(row)));
    return rows.length === BATCH;
  }
}
