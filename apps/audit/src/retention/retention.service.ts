import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { parseOwnJson, Retention, SECOND, type Erasure, type ErasureRequest } from '#contracts';
import { Database, isDatabaseOutage, type Transaction } from '#database';
import { Events, Lifecycle, Log, type Person } from '#service';
import { RestoreGuard } from '#stage';
import { eraseDue } from './erase-due.js';
import { retentionsOf } from './keep.js';

const WITH_DUE = `
  SELECT tenant FROM audit.tenants CROSS JOIN LATERAL (
    SELECT FROM audit.expiries WHERE tenant = tenants.tenant AND due_at <= now() ORDER BY due_at LIMIT 1) AS due`;

const LAST_SET = `
  SELECT DISTINCT ON (tenant) tenant, payload FROM ledger.trail WHERE kind = 'retention' AND action = 'set'
  ORDER BY tenant, at DESC`;

const Setting = z.object({ after: Retention });

async function store(tx: Transaction, tenant: string, { keep, rules = [] }: Retention): Promise<void> {
  await tx.query(
    'INSERT INTO audit.retentions VALUES ($1, $2, $3) ON CONFLICT (tenant) DO UPDATE SET keep = $2, rules = $3',
    [tenant, keep, JSON.stringify(rules)],
  );
  // Erasures that the old retention postponed may be due under the new one.
  await tx.query('UPDATE audit.expiries SET due_at = keep_until WHERE tenant = $1 AND due_at > keep_until', [
    tenant,
  ]);
}

/**
 * A backup may hold a shorter retention than was set last, and the timer would erase under it. The trail says
 * which was set last.
 */
async function restoreSettings(tx: Transaction): Promise<void> {
  for (const { tenant, payload } of await tx.query<{ tenant: string; payload: string }>(LAST_SET))
    await store(tx, tenant, Setting.parse(parseOwnJson(payload)).after);
}

/**
 * A record keeps the retention that it was written under, or today's if that is longer. So shortening it erases
 * nothing early.
 */
@Injectable()
export class RetentionService {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly log: Log,
    private readonly restoreGuard: RestoreGuard,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(10 * SECOND, () => this.#eraseForAll());
    lifecycle.afterRecovery(() => database.transaction(restoreSettings));
  }

  async get(tenant: string): Promise<Retention> {
    return (await retentionsOf(this.database, [tenant]))(tenant);
  }

  set({ tenant, user: by }: Person, { keep, rules }: Retention): Promise<Retention> {
    return this.database.transaction(async (tx) => {
      await tx.lock([`retention ${tenant}`]);
      const before = (await retentionsOf(tx, [tenant]))(tenant);
      await store(tx, tenant, { keep, rules: rules ?? before.rules });
      const after = (await retentionsOf(tx, [tenant]))(tenant);
      tx.emit(
        this.events.change({ tenant, by, kind: 'retention', id: tenant, action: 'set', before, after }),
      );
      return after;
    });
  }

  erase({ tenant, user }: Person, { principal }: ErasureRequest): Promise<Erasure> {
    return this.#erase(tenant, user, principal);
  }

  /** One batch for each tenant, so that none holds up another. Returns whether there may be more. */
  async #eraseForAll(): Promise<boolean> {
    let more = false;
    for (const { tenant } of await this.database.query<{ tenant: string }>(WITH_DUE)) {
      try {
        more = (await this.#erase(tenant)).more || more;
      } catch (error) {
        if (isDatabaseOutage(error)) throw error;
        this.log.error('values cannot be erased', error, { tenant });
      }
    }
    return more;
  }

  /** @param admin who asked. Left out, it is the timer, which leaves no entry in the trail when it erases nothing */
  async #erase(tenant: string, admin?: string, principal?: string): Promise<Erasure> {
    // A database that was restored from a backup may have lost a longer retention.
    await this.restoreGuard.check();
    return this.database.transaction(async (tx) => {
      const { erased, more, notice } = await eraseDue(tx, tenant, principal);
      if (notice.intents.length + notice.plans.length > 0)
        tx.emit(this.events.notice('erased', tenant, notice));
      if (admin !== undefined || erased > 0) {
        const change = {
          tenant,
          kind: 'retention',
          id: tenant,
          action: 'erased',
          after: { principal, erased },
        };
        tx.emit(this.events.change({ ...change, by: admin ?? 'writ' }));
      }
      return { erased, more };
    });
  }
}
