import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull, type FindOptionsWhere } from 'typeorm';
import { AuthorityLog, AuthorityView } from '#authority-log';
import {
  LIMITS,
  toTime,
  type ConnectionItem,
  type ConnectionQuery,
  type Page,
  type Revocation,
} from '#contracts';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import { Events, found, hasRole, type Person } from '#service';
import { ConnectionRow } from './connection.entity.js';
import { Revoker } from './revoker.js';
import { credentialIdOf, describeAccess, itemOf } from './terms.js';

/** Which connected accounts a bulk revocation ends. Left out, a field matches all. */
export interface ConnectionFilter {
  tenant: string;
  connector?: string | undefined;
  user?: string | undefined;
}

const matching = ({ tenant, connector, user }: ConnectionFilter) => ({
  tenant,
  ...(connector !== undefined && { connector }),
  ...(user !== undefined && { user }),
});

const visibleTo = (person: Person) =>
  matching({ tenant: person.tenant, user: hasRole(person, 'admin') ? undefined : person.user });

@Injectable()
export class ConnectionsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly log: AuthorityLog,
    private readonly events: Events,
    private readonly revoker: Revoker,
  ) {}

  live(account: Pick<ConnectionRow, 'tenant' | 'user' | 'connector'>): Promise<ConnectionRow | null> {
    return this.database.manager.findOneBy(ConnectionRow, { ...matching(account), revocation: IsNull() });
  }

  async get(person: Person, id: string): Promise<ConnectionItem> {
    const row = await this.database.manager.findOneBy(ConnectionRow, { ...visibleTo(person), id });
    return itemOf(found(row, 'connection of yours'), this.view.of(person.tenant));
  }

  /** Newest first. */
  async list(person: Person, { connector, user, ...page }: ConnectionQuery): Promise<Page<ConnectionItem>> {
    const query = this.database.manager
      .createQueryBuilder(ConnectionRow, 'connection')
      .where(visibleTo(person))
      .andWhere(matching({ tenant: person.tenant, connector, user }));
    const rows = await paginate(query, byTime('connectedAt', 'id', 'DESC'), page);
    return mapPage(rows, (row) => itemOf(row, this.view.of(person.tenant)));
  }

  disconnect(person: Person, id: string, reason: string): Promise<Revocation> {
    return this.end({ ...visibleTo(person), id }, person.user, reason);
  }

  /** When this resolves, for the first time or again, no revalidation that starts later accepts its tokens. */
  async end(which: { tenant: string; id: string }, by: string, reason: string): Promise<Revocation> {
    const revocation = await this.database.transaction(async (tx) => {
      const [row] = await this.#lock(tx, which);
      return this.#end(tx, found(row, 'connection of yours'), by, reason);
    });
    this.revoker.wake();
    return revocation;
  }

  async disconnectAll(
    tx: Transaction,
    filter: ConnectionFilter,
    by: string,
    reason: string,
  ): Promise<string[]> {
    const ids: string[] = [];
    for (const row of await this.#lock(tx, { ...matching(filter), revocation: IsNull() }))
      ids.push((await this.#end(tx, row, by, reason)).id);
    return ids;
  }

  #lock(tx: Transaction, where: FindOptionsWhere<ConnectionRow>): Promise<ConnectionRow[]> {
    return tx.manager.find(ConnectionRow, {
      where,
      order: { id: 'ASC' },
      lock: { mode: 'pessimistic_write' },
    });
  }

  async #end(tx: Transaction, row: ConnectionRow, by: string, reason: string): Promise<Revocation> {
    const { tenant, id, user } = row;
    const now = await tx.now();
    const target = credentialIdOf(row);
    const body = {
      ...(row.revocation ?? { id: randomUUID(), target, reason, by, at: toTime(now), lifted: false }),
      kind: 'credential' as const,
    };
    if (!row.revocation) {
      await tx.manager.update(ConnectionRow, { id }, { revocation: body, downstream: 'pending' });
      const before = { user, ...describeAccess(row.definition) };
      tx.emit(
        this.events.change({
          tenant,
          by,
          kind: 'connection',
          id,
          action: 'disconnected',
          before,
          after: body,
        }),
      );
    }
    await this.log.append(tx, {
      kind: 'disconnection',
      tenant,
      id: body.id,
      version: 1,
      by: body.by,
      body,
      forgetAt: toTime(now + LIMITS.retention),
    });
    return body;
  }
}
