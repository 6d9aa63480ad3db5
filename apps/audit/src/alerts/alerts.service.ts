import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  HOUR,
  LIMITS,
  toTime,
  type Alert,
  type AlertQuery,
  type DeadLetter,
  type Page,
  type PageQuery,
} from '#contracts';
import { byTime, Database, mapPage, paginate, purge, type Transaction } from '#database';
import { Events, Lifecycle } from '#service';
import type { BrokenLog } from '../log/merkle-log.js';
import { termsFor } from '../records/terms.js';
import { narrowToRange } from '../time-range.js';
import { AlertRow, DeadLetterRow } from './alert.entities.js';

/** A UUID that follows from a name (RFC 9562, version 8), so that the same alert is stored once. */
export const uuidOf = (name: string): string =>
  hash('sha256', name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

function rowOf(body: Alert): AlertRow {
  const { id, tenant, at, intentId, principal, actor, task, tool, chain = [], reason } = body;
  const terms = termsFor(tenant, {
    intentId,
    principal,
    actor,
    task,
    tool,
    grant: chain.map((link) => link.id),
    reason: reason.code,
  });
  return { id: uuidOf(`${tenant} ${id}`), tenant, at: new Date(at), terms, body };
}

@Injectable()
export class AlertsService {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purge(database, 'dead_letters', 'at < $1', LIMITS.retention));
  }

  /** Stores and publishes the alerts that are new. */
  async raise(tx: Transaction, alerts: Alert[]): Promise<void> {
    for (const { body } of await tx.writeAll(AlertRow, alerts.map(rowOf), 'keep')) {
      const { id, tenant, at, ...data } = body;
      tx.emit(this.events.event({ topic: 'alerts', tenant }, 'writ.alert.v1', `${id}/alert`, data));
    }
  }

  /** The id holds the hour, so a broken log raises at most one alert an hour. */
  raiseBroken(tx: Transaction, { id: { tenant, log }, code, message }: BrokenLog): Promise<void> {
    const at = toTime(Date.now());
    return this.raise(tx, [{ id: `${log}/${at.slice(0, 13)}`, tenant, at, reason: { code, message } }]);
  }

  /** Newest first. */
  async search(tenant: string, { limit, cursor, from, to, ...filters }: AlertQuery): Promise<Page<Alert>> {
    const query = this.database.manager.createQueryBuilder(AlertRow, 'alert').where({ tenant });
    const terms = termsFor(tenant, filters);
    if (terms.length > 0) query.andWhere('terms @> :terms', { terms });
    narrowToRange(query, 'at', { from, to });
    return mapPage(await paginate(query, byTime('at', 'id', 'DESC'), { limit, cursor }), ({ body }) => body);
  }

  /** Those that name one of the tenant's grants. The rest belong to no tenant, and are only on their topic. */
  async deadLetters(tenant: string, page: PageQuery): Promise<Page<DeadLetter>> {
    const query = this.database.manager
      .createQueryBuilder(DeadLetterRow, 'letter')
      .where(
        `EXISTS (SELECT FROM ledger.changes WHERE tenant = :tenant AND kind = 'grant' AND changes.id = grant_id)`,
        { tenant },
      );
    return mapPage(await paginate(query, byTime('at', 'id', 'DESC'), page), ({ body }) => body);
  }
}
