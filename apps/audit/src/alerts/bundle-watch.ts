import { Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import {
  AuthorityChange,
  clip,
  describePath,
  HOUR,
  InvalidInput,
  orInvalid,
  parseOwnJson,
  toTime,
  validate,
} from '#contracts';
import { Database } from '#database';
import { findBundleFaults } from '#domain';
import { Lifecycle } from '#service';
import { AlertsService } from './alerts.service.js';

const ACTIVE_BUNDLES = `
  SELECT tenant, (
    SELECT max(version) FROM ledger.changes WHERE tenant = tenants.tenant AND kind = 'bundle' AND id = tenants.tenant
  ) AS version
  FROM audit.tenants`;

const MOST_LISTED = 10;

async function faultsIn(payload: string): Promise<string[]> {
  const change = orInvalid(() => validate(AuthorityChange, parseOwnJson(payload)));
  if (change instanceof InvalidInput || change.kind !== 'bundle') return [];
  return (await findBundleFaults(change.body, { withSchemas: false })).map(
    ({ path, message }) => `${describePath(path)}: ${clip(message, 500)}`,
  );
}

/**
 * Raises one alert for each active bundle that this release would refuse. Such a bundle stays in force. It looks at
 * start, and then again for those that an older replica applied, or that a second person confirmed later.
 */
@Injectable()
export class BundleWatch {
  /** The version that was last checked, by tenant. */
  readonly #checked = new Map<string, number>();
  readonly #loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly alerts: AlertsService,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(HOUR, async () => {
      const active = await database.query<{ tenant: string; version: number | null }>(ACTIVE_BUNDLES);
      for (const { tenant, version } of active) {
        if (lifecycle.stopping.aborted) return;
        if (version === null || this.#checked.get(tenant) === version) continue;
        await this.#check(tenant, version);
        this.#checked.set(tenant, version);
      }
    });
  }

  /** Call it when a bundle has been filed. */
  wake(): void {
    this.#loop.wake();
  }

  async #check(tenant: string, version: number): Promise<void> {
    const rows = await this.database.query<{ payload: string }>(
      `SELECT payload FROM ledger.changes WHERE tenant = $1 AND kind = 'bundle' AND id = $1 AND version = $2`,
      [tenant, version],
    );
    const faults = (await Promise.all(rows.map(({ payload }) => faultsIn(payload)))).flat();
    if (faults.length === 0) return;

    const more = faults.length > MOST_LISTED ? `; and ${faults.length - MOST_LISTED} more` : '';
    const message =
      `Version ${version} of the bundle is still in force, but has faults that writ check refuses. ` +
      `Correct them and apply it again: ${faults.slice(0, MOST_LISTED).join('; ')}${more}.`;
    const reason = { code: 'bundle_faulty', message };
    await this.database.transaction((tx) =>
      this.alerts.raise(tx, [{ id: `bundle/${version}`, tenant, at: toTime(Date.now()), reason }]),
    );
  }
}
