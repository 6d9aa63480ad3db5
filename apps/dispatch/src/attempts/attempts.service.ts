import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { HOUR, LIMITS, toTime } from '#contracts';
import { Signer } from '#crypto';
import { Database, purge, type Transaction } from '#database';
import { callDigestOf, type Ruling } from '#domain';
import { Events, Lifecycle } from '#service';
import { RestoreGuard } from '#stage';
import { Budgets, rowBudgetsOf } from '../budgets/budgets.js';
import { IntentStore } from '../intents/intent-store.js';
import type { LockedIntent } from '../intents/locked-intent.js';
import { shareFences } from '../revocations/fences.js';
import { nextStep } from '../state/next-step.js';
import { pauseBefore } from '../state/retries.js';
import { isHeldBy, isOpen, type Action, type Checks } from '../state/state.js';
import { verifyAssertions } from './assertions.js';
import { attemptFor, AttemptRow } from './attempt.entity.js';
import type { Call, Claimed } from './call.js';
import { checksOf } from './checks.js';
import { dependenciesOf } from './dependencies.js';
import { SameCalls, type Obstacle } from './same-calls.js';

/** A claimed intent, and all that was read for it from one moment of the authority log. */
export interface Checked extends Required<Claimed> {
  caughtUpAt: number;
  checks: Checks;
  position: number;
  lastChange: number;
  bundleVersion: number;
  dependsOn: string[];
  callDigest: string;
}

/** What only the database knows, and that may still stand in an attempt's way. */
interface Conditions {
  now: number;
  /** The database counts less than its restore guard has, so it may have forgotten attempts. */
  isRestored: boolean;
  fences: Map<string, number>;
  budgets: Budgets;
  obstacles: Map<string, Obstacle | undefined>;
}

/** Takes each claimed intent one step further. No request leaves before its attempt is committed here. */
@Injectable()
export class AttemptsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    private readonly events: Events,
    private readonly store: IntentStore,
    private readonly sameCalls: SameCalls,
    private readonly restoreGuard: RestoreGuard,
    lifecycle: Lifecycle,
  ) {
    const age = LIMITS.grantLifetime + LIMITS.retention;
    lifecycle.every(HOUR, () => purge(database, 'reservations', 'reserved_at < $1', age));
    lifecycle.every(HOUR, () => purge(database, 'budgets', "used_at < $1 AND id NOT LIKE 'consent/%'", age));
    // A consent can outlive any grant, and lying idle must not renew its totals.
    lifecycle.every(HOUR, () =>
      purge(database, 'budgets', 'used_at < $1', LIMITS.consentLifetime + LIMITS.retention),
    );
  }

  /** @param caughtUpAt what the view's catch-up for this tenant has just returned */
  async check({ row, dossier, contents = new Map() }: Claimed, caughtUpAt: number): Promise<Checked> {
    const authority = this.view.of(row.tenant);
    await authority.catalog.prepare(dossier.effect.tool);
    const verified = await verifyAssertions(dossier, authority, Date.now());
    const checks = checksOf(dossier, contents, authority, Date.now(), verified);
    return {
      row,
      dossier,
      contents,
      caughtUpAt,
      checks,
      position: this.view.positionOf(row.tenant),
      lastChange: this.view.lastChangeOf(row.tenant),
      bundleVersion: authority.catalog.version,
      dependsOn: checks.ruling.verdict === 'allow' ? dependenciesOf(dossier, authority, checks.at) : [],
      callDigest: callDigestOf(dossier.effect),
    };
  }

  /** For intents that are stored already. Returns the calls to make. */
  advance(checked: Checked[]): Promise<Call[]> {
    return this.database.transaction(async (tx) => {
      const [intents, conditions] = await Promise.all([
        this.store.lockWithoutDossiers(
          tx,
          checked.map(({ row }) => row.id),
        ),
        this.lockConditions(tx, checked),
      ]);
      return this.record(tx, intents, checked, conditions);
    });
  }

  /** It takes one round trip, which the caller's other statements can share. */
  async lockConditions(tx: Transaction, checked: Checked[]): Promise<Conditions> {
    const allowed = checked.filter(({ checks }) => checks.ruling.verdict === 'allow');
    const [fences, budgets, obstacles, [pulse]] = await Promise.all([
      shareFences(
        tx,
        checked.map(({ row }) => row.tenant),
      ),
      Budgets.lock(
        tx,
        allowed.flatMap(({ checks }) => checks.ruling.charges),
      ),
      this.sameCalls.obstacles(tx, allowed),
      tx.query<{ now: Date; isRestored: boolean }>(
        'SELECT clock_timestamp() AS now, count < $1 AS "isRestored" FROM dispatch.pulse',
        [this.restoreGuard.seen],
      ),
    ]);
    if (!pulse) throw new Error('The restore guard has no count.');
    return { now: pulse.now.getTime(), isRestored: pulse.isRestored, fences, budgets, obstacles };
  }

  /** Moves on those of the intents that are checked and still held, and saves them all. Returns the calls to make. */
  async record(
    tx: Transaction,
    intents: Map<string, LockedIntent>,
    checked: Checked[],
    conditions: Conditions,
  ): Promise<Call[]> {
    const attempts: AttemptRow[] = [];
    const calls: Call[] = [];
    for (const each of conditions.isRestored ? [] : checked) {
      const intent = intents.get(each.row.id);
      if (!intent) continue;
      for (const action of this.#step(intent, each, conditions)) {
        this.#perform(tx, intent, each, action);
        if (action.kind !== 'call') continue;
        const { request } = action;
        const { contents, caughtUpAt } = each;
        if (request.step.kind === 'send') attempts.push(attemptFor(each, request.attempts, conditions.now));
        calls.push({ ...request, row: intent.rowToHold(), dossier: intent.dossier, contents, caughtUpAt });
      }
    }
    conditions.budgets.save();
    await this.store.save(tx, intents.values());
    await tx.writeAll(AttemptRow, attempts);
    return calls;
  }

  /** Does nothing with an intent that has ended, or that another worker has claimed since. */
  #step(intent: LockedIntent, checked: Checked, { now, fences, budgets, obstacles }: Conditions): Action[] {
    const { row, checks, position } = checked;
    const { id, tenant, fencingToken } = row;
    const { state } = intent;
    if (!isHeldBy(state, row)) return [];
    intent.hold(checked.dossier);
    // A revocation has come since the checks, so they are made again.
    if ((fences.get(tenant) ?? Infinity) > position)
      return intent.apply({ type: 'delayed', fencingToken, until: now });

    const wouldSend = nextStep(state, checks).kind === 'send';
    // One whose own request may have left is never held back.
    const obstacle = wouldSend && state.phase === 'unsent' ? obstacles.get(id) : undefined;
    if (obstacle === 'wait')
      return intent.apply({ type: 'delayed', fencingToken, until: now + pauseBefore(0) });

    const isFirstSend = wouldSend && state.attempts === 0;
    const denial = obstacle ?? (isFirstSend ? budgets.reserve(id, checks.ruling.charges) : undefined);
    return intent.apply(
      denial
        ? { type: 'denied', fencingToken, reason: denial.reason, ruling: denial }
        : { type: 'revalidated', fencingToken, checks, now },
    );
  }

  #perform(tx: Transaction, intent: LockedIntent, checked: Checked, action: Action): void {
    if (action.kind === 'record denial') this.#appendRuling(intent, checked, action.ruling);
    if (action.kind === 'ask for issuance') {
      const number = intent.dossier.all('renewal').length + 2;
      const rejected = isOpen(intent.state) ? intent.state.rejectedIssuance : undefined;
      const isTokenRejected =
        rejected !== undefined && rejected === intent.dossier.all('issuance').at(-1)?.id;
      intent.append(
        { kind: 'renewal', at: toTime(Date.now()), number, ...(isTokenRejected && { isTokenRejected }) },
        this.signer,
      );
      tx.emit(this.events.handOn('cleared', { dossier: intent.dossier }));
    }
    if (action.kind === 'call' && action.request.step.kind === 'send') {
      const { step, attempts: attempt } = action.request;
      const { ruling } = checked.checks;
      this.#appendRuling(intent, checked, ruling, { attempt, issuanceId: step.issuance.id });
      intent.row.rowBudgets = rowBudgetsOf(ruling.charges);
    }
  }

  #appendRuling(
    intent: LockedIntent,
    { checks, lastChange: authorityPosition, bundleVersion }: Checked,
    { charges, ...ruling }: Ruling,
    attempt?: { attempt: number; issuanceId: string },
  ): void {
    intent.append(
      {
        kind: 'revalidation',
        at: toTime(checks.at),
        ...ruling,
        bundleVersion,
        authorityPosition,
        ...attempt,
      },
      this.signer,
    );
  }
}
