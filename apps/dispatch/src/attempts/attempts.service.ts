import { Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { HOUR, LIMITS, toTime } from '#contracts';
import { Signer } from '#crypto';
import { Database, purge, type Transaction } from '#database';
import type { Ruling } from '#domain';
import { Events, Lifecycle } from '#service';
import { Budgets, rowBudgetsOf } from '../budgets/budgets.js';
import { IntentStore, type LockedIntent } from '../intents/intent-store.js';
import { shareFences } from '../revocations/fences.js';
import { nextStep } from '../state/next-step.js';
import { pauseBefore } from '../state/retries.js';
import { isHeldBy, isOpen, type Action, type Checks } from '../state/state.js';
import { attemptFor, AttemptRow } from './attempt.entity.js';
import { verifyAssertions } from './assertions.js';
import { checksOf } from './checks.js';
import type { Call, Claimed } from './claim.js';
import { dependenciesOf } from './dependencies.js';
import { SameCalls } from './same-calls.js';

/** A claimed intent, and all that was read for it from one moment of the authority log. */
interface Checked {
  claimed: Claimed;
  checks: Checks;
  position: number;
  bundleVersion: number;
  dependsOn: string[];
}

interface Held extends Checked {
  intent: LockedIntent;
  wouldSend: boolean;
}

interface Batch {
  tx: Transaction;
  attempts: AttemptRow[];
  calls: Call[];
  now: number;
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

  /** The view must have caught up just before. Returns the calls to make. */
  async advance(claimed: Claimed[]): Promise<Call[]> {
    const checked = await Promise.all(claimed.map((each) => this.#check(each)));
    return this.database.transaction(async (tx) => {
      const held = await this.#lock(tx, checked);
      const sending = held.filter(({ wouldSend }) => wouldSend);
      const fences = await shareFences(
        tx,
        held.map(({ intent }) => intent.row.tenant),
      );
      const now = await tx.now();
      const budgets = await Budgets.lock(
        tx,
        sending.flatMap(({ checks }) => checks.ruling.charges),
      );
      const obstacles = await this.sameCalls.obstacles(
        tx,
        sending.map(({ intent }) => intent),
      );
      const batch: Batch = { tx, attempts: [], calls: [], now };

      for (const each of held) {
        const { intent, checks } = each;
        const { id, tenant, fencingToken } = each.claimed.row;
        const obstacle = obstacles.get(intent);
        if ((fences.get(tenant) ?? Infinity) > each.position) {
          // A revocation has come since the checks, so they are made again.
          intent.apply({ type: 'delayed', fencingToken, until: now });
        } else if (obstacle === 'wait') {
          intent.apply({ type: 'delayed', fencingToken, until: now + pauseBefore(0) });
        } else {
          const isFirstSend = each.wouldSend && intent.state.attempts === 0;
          const denial = obstacle ?? (isFirstSend ? budgets.reserve(id, checks.ruling.charges) : undefined);
          const actions = intent.apply(
            denial
              ? { type: 'denied', fencingToken, reason: denial.reason, ruling: denial }
              : { type: 'revalidated', fencingToken, checks, now },
          );
          for (const action of actions) this.#perform(action, each, batch);
        }
      }
      await budgets.save();
      await tx.writeAll(AttemptRow, batch.attempts);
      await this.store.save(
        tx,
        held.map(({ intent }) => intent),
      );
      return batch.calls;
    });
  }

  async #check(claimed: Claimed): Promise<Checked> {
    const { row, dossier, contents } = claimed;
    const authority = this.view.of(row.tenant);
    await authority.catalog.prepare(dossier.effect.tool);
    const verified = await verifyAssertions(dossier, authority, Date.now());
    const checks = checksOf(dossier, contents, authority, Date.now(), verified);
    return {
      claimed,
      checks,
      position: this.view.positionOf(row.tenant),
      bundleVersion: authority.catalog.version,
      dependsOn: checks.ruling.verdict === 'allow' ? dependenciesOf(dossier, authority, checks.at) : [],
    };
  }

  /** Leaves out the intents that have ended, or that another worker has claimed since. */
  async #lock(tx: Transaction, checked: Checked[]): Promise<Held[]> {
    const intents = await this.store.lock(
      tx,
      checked.map(({ claimed }) => claimed.row.id),
    );
    return checked.flatMap((each) => {
      const intent = intents.get(each.claimed.row.id);
      if (!intent || !isHeldBy(intent.state, each.claimed.row)) return [];
      intent.dossier = each.claimed.dossier;
      return { ...each, intent, wouldSend: nextStep(intent.state, each.checks).kind === 'send' };
    });
  }

  #perform(action: Action, held: Held, { tx, attempts, calls, now }: Batch): void {
    const { intent, checks, position, dependsOn } = held;
    if (action.kind === 'record denial') this.#record(held, action.ruling);
    if (action.kind === 'ask for issuance') {
      const number = intent.dossier.all('renewal').length + 2;
      const rejected = isOpen(intent.state) ? intent.state.rejectedIssuance : undefined;
      const isTokenRejected =
        rejected !== undefined && rejected === intent.dossier.all('issuance').at(-1)?.id;
      intent.dossier = intent.dossier.append(
        { kind: 'renewal', at: toTime(Date.now()), number, ...(isTokenRejected && { isTokenRejected }) },
        this.signer,
      );
      tx.emit(this.events.handOn('cleared', { dossier: intent.dossier }));
    }
    if (action.kind === 'call') {
      const { step, attempts: number } = action.request;
      if (step.kind === 'send') {
        this.#record(held, checks.ruling, { attempt: number, issuanceId: step.issuance.id });
        attempts.push(attemptFor(intent.dossier, { number, position, dependsOn }, now));
        intent.row.rowBudgets = rowBudgetsOf(checks.ruling.charges);
      }
      calls.push({ ...held.claimed, ...action.request, dossier: intent.dossier });
    }
  }

  #record(
    { intent, checks, position: authorityPosition, bundleVersion }: Held,
    { charges, ...ruling }: Ruling,
    attempt?: { attempt: number; issuanceId: string },
  ): void {
    intent.dossier = intent.dossier.append(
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
