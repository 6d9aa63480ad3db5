import { Injectable } from '@nestjs/common';
import { groupBy } from '#async';
import { Intake, InvalidInput, NO_INTAKE, orInvalid, toTime, withIntent, type Signed } from '#contracts';
import { Keyring, Signer } from '#crypto';
import type { Transaction } from '#database';
import { CheckpointRow } from './log.entities.js';
import { latestCheckpoint } from './merkle-log.js';

const logOf = (tenant: string): string => `${tenant}/intake`;

export const latestIntake = (tx: Transaction, tenant: string) => latestCheckpoint(tx, logOf(tenant));

/**
 * Each tenant's signed count of the intents that have reached audit. It is stored with the checkpoints, which
 * audit's role cannot change.
 */
@Injectable()
export class Intakes {
  constructor(
    private readonly signer: Signer,
    private readonly keyring: Keyring,
  ) {}

  /**
   * Call it last in the transaction that files them, because it locks out the tenant's other filings until the
   * commit.
   */
  async add(tx: Transaction, intents: { tenant: string; intentId: string }[]): Promise<void> {
    if (intents.length === 0) return;
    const byTenant = [...groupBy(intents, ({ tenant }) => tenant)];
    const [, ...latest] = await Promise.all([
      tx.lock(byTenant.map(([tenant]) => `log ${logOf(tenant)}`)),
      ...byTenant.map(([tenant]) => latestIntake(tx, tenant)),
    ]);
    const rows: CheckpointRow[] = [];
    for (const [index, [tenant, own]] of byTenant.entries()) {
      const stored = latest[index];
      const { count, ids } = own
        .map(({ intentId }) => intentId)
        .reduce(withIntent, this.#read(tenant, stored));
      const intake: Intake = { schema: 'writ.intake.v1', tenant, count, ids, at: toTime(Date.now()) };
      rows.push({ log: logOf(tenant), size: (stored?.size ?? 0) + own.length, ...this.signer.sign(intake) });
    }
    await tx.writeAll(CheckpointRow, rows);
  }

  /**
   * If the stored intake was tampered with, the count begins anew. Filing goes on, and every later export shows the
   * gap.
   */
  #read(tenant: string, stored: Signed | undefined): typeof NO_INTAKE {
    if (!stored) return NO_INTAKE;
    const intake = orInvalid(() => this.keyring.readFrom('audit', Intake, stored));
    return intake instanceof InvalidInput || intake.tenant !== tenant ? NO_INTAKE : intake;
  }
}
