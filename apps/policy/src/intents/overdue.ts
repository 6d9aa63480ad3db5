import { Inject, Injectable } from '@nestjs/common';
import type { Bus } from '#bus';
import { InvalidInput, LIMITS, orInvalid, SECOND, Topics, type Dossier, type State } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { VerifiedDossier } from '#dossier';
import { BUS, Events, intentOfKey, Lifecycle, Log } from '#service';
import { verifyRecord } from '#stage';

const BATCH = 500;
/** How far this replica's clock may be ahead of the bus's before a search must read a whole topic. */
const SKEW = 10 * SECOND;

const CLAIM = `
  UPDATE policy.intents SET overdue_at = now() + $2 * interval '1 ms'
  WHERE id = ANY(ARRAY(
    SELECT id FROM policy.intents WHERE overdue_at <= now() ORDER BY overdue_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING id, state, created_at AS "createdAt", dossier`;

interface Row {
  id: string;
  state: State;
  createdAt: Date;
  dossier: Dossier | null;
}

/**
 * Hands on again the intents that are past their deadline and have not ended. The topic `issued` keeps records only
 * briefly, so after a long outage dispatch would otherwise never end them.
 */
@Injectable()
export class Overdue {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly keyring: Keyring,
    private readonly topics: Topics,
    private readonly log: Log,
    @Inject(BUS) private readonly bus: Bus,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(10 * SECOND, () => this.#handOn());
  }

  async #handOn(): Promise<boolean> {
    const rows = await this.database.query<Row>(CLAIM, [BATCH, LIMITS.dispatchWindow]);
    if (rows.length === 0) return false;
    const sought = rows.filter(({ dossier }) => !dossier);
    const found = [
      ...(await this.#find(
        'approved',
        sought.filter(({ state }) => state === 'approved'),
      )),
      ...(await this.#find(
        'cleared',
        sought.filter(({ state }) => state !== 'approved'),
      )),
    ];
    // One that no longer verifies must not hold up those that were claimed with it.
    const kept = rows
      .map(({ dossier }) => dossier && orInvalid(() => VerifiedDossier.verify(dossier, this.keyring)))
      .filter((dossier) => dossier instanceof VerifiedDossier);
    const dossiers = new Map([...kept, ...found].map((dossier) => [dossier.intentId, dossier]));
    const lacking = rows.map(({ id }) => id).filter((id) => !dossiers.has(id));
    if (lacking.length > 0)
      this.log.warn('overdue intents have no dossier that verifies', { intents: lacking });
    await this.database.transaction((tx) => {
      // It may now wait for longer than the bus keeps it.
      for (const dossier of found)
        tx.send('UPDATE policy.intents SET dossier = $2 WHERE id = $1 AND overdue_at IS NOT NULL', [
          dossier.intentId,
          JSON.stringify(dossier),
        ]);
      for (const dossier of dossiers.values()) tx.relay(this.events.handOn('cleared', { dossier }));
    });
    return rows.length === BATCH;
  }

  /** Until an intent is overdue, only the bus holds its dossier. */
  async #find(topic: 'approved' | 'cleared', rows: Row[]): Promise<VerifiedDossier[]> {
    const missing = new Set(rows.map(({ id }) => id));
    const found: VerifiedDossier[] = [];
    const earliest = Math.min(...rows.map(({ createdAt }) => createdAt.getTime()));
    for (const since of [earliest - SKEW, 0]) {
      if (missing.size === 0) break;
      await this.bus.read(
        this.topics.shared(topic),
        since,
        (records) => {
          for (const record of records.filter((each) => missing.has(intentOfKey(each)))) {
            // Handing it on vouches for its documents, so a retired key must not have made them.
            const dossier = orInvalid(() => verifyRecord(record, this.keyring).dossier);
            if (!(dossier instanceof InvalidInput) && dossier.isCleared && missing.delete(dossier.intentId))
              found.push(dossier);
          }
          return Promise.resolve();
        },
        () => missing.size === 0,
      );
    }
    return found;
  }
}
