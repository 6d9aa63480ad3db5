import { Inject, Injectable } from '@nestjs/common';
import { reason, SECOND, type Reason } from '#contracts';
import { Keyring } from '#crypto';
import { Backlog, Database, isRefusedData, type Transaction } from '#database';
import type { VerifiedDossier, VerifiedMessage } from '#dossier';
import { ENVIRONMENT, type ServiceEnvironment } from '#service';
import { AttemptsService, type Checked } from '../attempts/attempts.service.js';
import type { Call, Claimed } from '../attempts/call.js';
import { inTurns } from '../attempts/in-turns.js';
import { Lanes } from '../lanes/lanes.js';
import { Worker } from '../lanes/worker.js';
import { awaitsIssuance, isOpen } from '../state/state.js';
import type { CatchUps } from './catch-ups.js';
import { IntentStore } from './intent-store.js';
import { rowFor, type IntentRow } from './intent.entity.js';
import { LockedIntent } from './locked-intent.js';

/** How long an intent that waits for a slot in this replica's memory is left to it. */
const LEASE = 2 * SECOND;
/** Whoever inserts a row has its first claim. */
const FIRST_CLAIM = 1;

interface Arrival extends Claimed {
  row: IntentRow;
}

interface Recorded {
  calls: Call[];
  /** Parked under this replica's claim. */
  waiting: Arrival[];
  /** Some are parked for whichever replica claims them. */
  hasLeftSome: boolean;
}

const laneFull = (limit: number): Reason =>
  reason(
    'limit_exceeded',
    `This connector is at its limit of ${limit} calls waiting or under way. Try later, under a new request id.`,
  );

const issuanceNumber = (dossier: VerifiedDossier): number => dossier.all('issuance').at(-1)?.number ?? 0;

/** Records each new intent together with its attempt, and parks only what must wait. It waits for no call. */
@Injectable()
export class ArrivalsService {
  readonly #backlog: Backlog;

  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly store: IntentStore,
    private readonly attempts: AttemptsService,
    private readonly lanes: Lanes,
    private readonly worker: Worker,
    @Inject(ENVIRONMENT) environment: ServiceEnvironment,
  ) {
    this.#backlog = new Backlog(
      environment.WRIT_MAX_PARKED_PER_CONNECTOR,
      'SELECT count(*) FROM dispatch.intents WHERE lane = key AND due_at IS NOT NULL',
    );
  }

  async take(messages: VerifiedMessage[], catchUps: CatchUps): Promise<void> {
    const byId = new Map<string, Arrival>();
    for (const message of messages) {
      const { dossier } = message;
      if (!byId.has(dossier.intentId))
        byId.set(dossier.intentId, {
          row: { ...rowFor(message, new Date()), fencingToken: FIRST_CLAIM },
          dossier,
        });
    }
    await this.#admit([...byId.values()], catchUps);
    await this.#takeIssuances(messages.filter(({ dossier }) => issuanceNumber(dossier) > 1));
  }

  async #admit(arrivals: Arrival[], catchUps: CatchUps): Promise<void> {
    const plain = arrivals.filter(
      ({ dossier }) =>
        this.worker.isRunning && issuanceNumber(dossier) <= 1 && !dossier.effect.attachments?.length,
    );
    const slotted = plain.filter(({ row }) => this.lanes.enter(row.lane, performance.now()));
    let recorded: Recorded | undefined;
    try {
      const caughtUp = await catchUps.of(slotted.map(({ row }) => row.tenant));
      // One whose check fails is parked, since a dead letter would leave it without an outcome. The worker logs why.
      const { done, left } = await inTurns(
        slotted.filter(({ row }) => caughtUp.has(row.tenant)),
        (each) => this.attempts.check(each, caughtUp.get(each.row.tenant) ?? -Infinity),
      );
      const hasSlot = new Set(slotted);
      const claimed = new Set(
        [...done, ...this.#fitting([...left, ...plain.filter((each) => !hasSlot.has(each))])].map(
          ({ row }) => row.id,
        ),
      );
      const record = (): Promise<Recorded> =>
        this.database.transaction((tx) => this.#record(tx, arrivals, done, claimed));
      // The primary key fails the transaction if another has inserted one of these meanwhile. The next try sees that row.
      recorded = await record().catch((error: unknown) => {
        if (!isRefusedData(error)) throw error;
        return record();
      });
    } finally {
      this.worker.start(recorded?.calls ?? [], slotted);
    }
    this.worker.queue(recorded.waiting);
    if (recorded.hasLeftSome) this.worker.wake();
  }

  /** Those that may wait in memory, so that they are not read and verified again. */
  #fitting(arrivals: Arrival[]): Arrival[] {
    let { memory } = this.lanes;
    return arrivals.filter(({ row }) => (memory -= row.size) >= 0);
  }

  /** @param claimed the ids of those that this replica goes on with, now or from memory */
  async #record(
    tx: Transaction,
    arrivals: Arrival[],
    checked: Checked[],
    claimed: Set<string>,
  ): Promise<Recorded> {
    const [conditions, known] = await Promise.all([
      this.attempts.lockConditions(tx, checked),
      this.store.known(
        tx,
        arrivals.map(({ row }) => row.id),
      ),
      this.#backlog.expect(
        tx,
        arrivals.map(({ row }) => row.lane),
      ),
    ]);
    const fresh = arrivals.filter(({ row }) => !known.has(row.id));
    const intents = new Map(
      fresh.map((each) => [each.row.id, this.#intentFor(each, claimed.has(each.row.id), conditions.now)]),
    );
    const calls = await this.attempts.record(tx, intents, checked, conditions);

    const parked = fresh.filter(({ row }) => {
      const state = intents.get(row.id)?.state;
      return state && isOpen(state) && state.attempts === 0;
    });
    const isChecked = new Set(checked.map(({ row }) => row.id));
    const waiting = parked.filter(({ row }) => claimed.has(row.id) && !isChecked.has(row.id));
    return { calls, waiting, hasLeftSome: waiting.length < parked.length };
  }

  /** One that its lane has no room for is denied. Its row stays, so that a duplicate is not taken for new. */
  #intentFor({ row, dossier }: Arrival, isClaimed: boolean, now: number): LockedIntent {
    const lease = isClaimed ? { dueAt: new Date(now + LEASE) } : { dueAt: new Date(now), fencingToken: 0 };
    const intent = new LockedIntent({ ...row, ...lease, createdAt: new Date(now) }, this.keyring, true).hold(
      dossier,
    );
    const { fencingToken } = intent.row;
    if (this.#backlog.isFull(row.lane))
      intent.apply({ type: 'denied', fencingToken, reason: laneFull(this.#backlog.limit) });
    else this.#backlog.add(row.lane);
    return intent;
  }

  /** Each is a duplicate, or brings the issuance that dispatch has asked for. Only the first of a number counts. */
  async #takeIssuances(messages: VerifiedMessage[]): Promise<void> {
    if (messages.length === 0) return;
    await this.database.transaction(async (tx) => {
      const ids = messages.map(({ dossier }) => dossier.intentId);
      const [intents, now] = await Promise.all([this.store.lock(tx, ids), tx.now()]);
      for (const { dossier, sealed = null } of messages) {
        const intent = intents.get(dossier.intentId);
        if (!intent || !awaitsIssuance(intent.state)) continue;
        if (issuanceNumber(dossier) <= issuanceNumber(intent.dossier)) continue;
        intent.merge(dossier);
        intent.apply({ type: 'issued', ciphertext: sealed, now });
      }
      await this.store.save(tx, intents.values());
    });
    this.worker.wake();
  }
}
