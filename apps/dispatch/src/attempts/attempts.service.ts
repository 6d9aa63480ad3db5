import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { HOUR, LIMITS, reason, SECOND, toMilliseconds, toTime, type Result } from '#contracts';
import { Signer } from '#crypto';
import { Database, purge, type Transaction } from '#database';
import type { CatalogTool, Ruling } from '#domain';
import type { VerifiedDossier } from '#dossier';
import { Events, Lifecycle } from '#service';
import { Budgets, rowBudgetsOf } from '../budgets/budgets.js';
import { chargeRows, type Answered } from '../budgets/charge-rows.js';
import { Ender } from '../intents/ender.js';
import { IntentRow } from '../intents/intent.entity.js';
import { shareStops } from '../stops/stop-positions.js';
import { attemptFor, AttemptRow } from './attempt.entity.js';
import { dependenciesOf } from './dependencies.js';
import { nextStep, ROUND_DELAYS, type Claimed, type Step } from './next-step.js';
import { SameCalls } from './same-calls.js';

/** How long past a call's timeout its worker has to report, before it is taken to have vanished. */
const GRACE = 5 * SECOND;
const RENEWAL_WAIT = 30 * SECOND;

const WORKER_VANISHED = reason(
  'response_lost',
  'The worker that sent the request stopped before it heard back.',
);

interface Planned extends Claimed {
  step: Step;
  position: number;
  bundleVersion: number;
  /** The time that it was judged at, which a replay needs exactly. */
  judgedAt: number;
  dependsOn: string[];
}

/** A call that is recorded, and that its worker must now make. */
export interface Call extends Claimed {
  step: Extract<Step, { kind: 'send' | 'look up' }>;
  /** No earlier request can have left, so a refusal of this one proves that nothing happened. */
  isOnlyRequest: boolean;
}

interface Batch {
  tx: Transaction;
  now: number;
  budgets: Budgets;
  attempts: AttemptRow[];
  ended: Answered[];
  calls: Call[];
}

const leaseFor = ({ connector }: CatalogTool, now: number): Date =>
  new Date(now + toMilliseconds(connector.timeout) + GRACE);

/** Takes each claimed intent one step further. No request leaves before its attempt is committed here. */
@Injectable()
export class AttemptsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    private readonly events: Events,
    private readonly ender: Ender,
    private readonly sameCalls: SameCalls,
    lifecycle: Lifecycle,
  ) {
    const age = LIMITS.grantLifetime + LIMITS.retention;
    lifecycle.every(HOUR, () => purge(database, 'reservations', 'reserved_at < $1', age));
    lifecycle.every(HOUR, () => purge(database, 'budgets', 'used_at < $1', age));
  }

  /** Catch up first. */
  advance(claimed: Claimed[]): Promise<Call[]> {
    const plans = claimed.map((each): Planned => {
      const { row, dossier } = each;
      const [authority, now] = [this.view.of(row.tenant), Date.now()];
      const step = nextStep(each, authority, now);
      return {
        ...each,
        step,
        dependsOn: step.kind === 'send' ? dependenciesOf(dossier, authority, now) : [],
        position: this.view.positionOf(row.tenant),
        bundleVersion: authority.catalog.version,
        judgedAt: now,
      };
    });

    return this.database.transaction(async (tx) => {
      const locked = await tx.lockAll(
        IntentRow,
        plans.map(({ row }) => row.id),
      );
      const own = plans.flatMap((plan) => {
        const row = locked.get(plan.row.id);
        return row?.turn === plan.row.turn && row.dueAt !== null ? [{ ...plan, row }] : [];
      });
      const stops = await shareStops(
        tx,
        own.map(({ row }) => row.tenant),
      );
      const now = await tx.now();
      const charges = own.flatMap(({ step }) => (step.kind === 'send' ? step.ruling.charges : []));
      const batch: Batch = {
        tx,
        now,
        budgets: await Budgets.lock(tx, charges),
        attempts: [],
        ended: [],
        calls: [],
      };

      for (const plan of await this.sameCalls.screen(tx, own)) {
        const isOvertaken = (stops.get(plan.row.tenant) ?? Infinity) > plan.position;
        if (isOvertaken) plan.row.dueAt = new Date(now);
        else this.#take(plan, batch);
      }
      await batch.budgets.save();
      await tx.writeAll(AttemptRow, batch.attempts);
      await this.ender.end(tx, await chargeRows(tx, batch.ended));
      await tx.writeAll(
        IntentRow,
        own.map(({ row }) => row),
        'replace',
      );
      return batch.calls;
    });
  }

  #take(plan: Planned, batch: Batch): void {
    const { row, dossier, contents, step } = plan;
    const { tx, now, ended, calls } = batch;
    switch (step.kind) {
      case 'deny':
        return this.#deny(plan, step.ruling, batch);
      case 'give up':
        return void ended.push({
          row,
          dossier,
          ending: {
            status: step.status,
            reason: step.reason,
            result: row.doubt?.answer && (JSON.parse(row.doubt.answer.resultJson) as Result),
            isUnreported: row.doubt?.reason.message === WORKER_VANISHED.message,
          },
          rowsAt: row.doubt?.answer?.rowsAt,
        });
      case 'renew': {
        const asking = dossier.append(
          { kind: 'renewal', at: toTime(Date.now()), number: dossier.all('renewal').length + 2 },
          this.signer,
        );
        Object.assign(row, {
          dossier: asking.toJSON(),
          sealed: null,
          awaitsIssuance: true,
          dueAt: new Date(now + RENEWAL_WAIT),
        });
        return tx.emit(this.events.parcel('cleared', { dossier: asking }));
      }
      case 'wait':
        row.doubt &&= { ...row.doubt, round: row.doubt.round + 1, lookedUp: false };
        row.dueAt = new Date(now + (ROUND_DELAYS[row.doubt?.round ?? 0] ?? 0));
        return;
      case 'look up':
        row.dueAt = leaseFor(step.tool, now);
        return void calls.push({ row, dossier, contents, step, isOnlyRequest: false });
      case 'send':
        return this.#attempt(plan, step, batch);
    }
  }

  #attempt(plan: Planned, step: Extract<Step, { kind: 'send' }>, batch: Batch): void {
    const { row, contents, position, dependsOn } = plan;
    const { now, budgets, attempts, calls } = batch;
    const excess = row.attempts === 0 ? budgets.reserve(row.id, step.ruling.charges) : undefined;
    if (excess) return this.#deny(plan, excess, batch);

    const dossier = this.#record(plan, step.ruling, {
      attempt: ++row.attempts,
      issuanceId: step.issuance.id,
    });
    attempts.push(attemptFor(dossier, { number: row.attempts, position, dependsOn }, now));
    row.rowBudgets = rowBudgetsOf(step.ruling.charges);
    calls.push({ row, dossier, contents, step, isOnlyRequest: row.doubt === null });
    row.doubt = row.doubt
      ? { ...row.doubt, round: row.doubt.round + 1, lookedUp: false }
      : { reason: WORKER_VANISHED, since: Date.now(), round: 0, lookedUp: false };
    Object.assign(row, { state: 'dispatching', dossier: dossier.toJSON(), dueAt: leaseFor(step.tool, now) });
  }

  #deny(plan: Planned, ruling: Ruling, { ended }: Batch): void {
    ended.push({
      row: plan.row,
      dossier: this.#record(plan, ruling),
      ending: { status: 'denied', reason: ruling.reason },
    });
  }

  #record(
    { dossier, position, bundleVersion, judgedAt }: Planned,
    { charges, ...ruling }: Ruling,
    attempt?: { attempt: number; issuanceId: string },
  ): VerifiedDossier {
    return dossier.append(
      {
        kind: 'revalidation',
        at: toTime(judgedAt),
        ...ruling,
        bundleVersion,
        authorityPosition: position,
        ...attempt,
      },
      this.signer,
    );
  }
}
