import { Injectable } from '@nestjs/common';
import { groupBy, within, type Loop } from '#async';
import { AuthorityView } from '#authority-log';
import { SECOND, type Dossier } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { obligedDeadline } from '#domain';
import { VerifiedDossier } from '#dossier';
import { Lifecycle, Log } from '#service';
import { RestoreGuard } from '#stage';
import { AttemptsService } from '../attempts/attempts.service.js';
import type { Call, Claimed, ClaimedRow } from '../attempts/call.js';
import { inTurns } from '../attempts/in-turns.js';
import { ResultsService } from '../attempts/results.service.js';
import { Connectors } from '../connectors/connectors.js';
import { ContentLoader, sizeOfAttachments } from '../contents/content-loader.js';
import { claim, postpone, readDossiers, survey } from './claim.js';
import { Lanes } from './lanes.js';

/** The first byte leaves within this long of the catch-up, or not at all. */
const SENDING_WINDOW = 2 * SECOND;
/** How often the database is asked for what other replicas have left. */
const POLL = 2 * SECOND;
/** How long one batch may hold up the next, as one does whose part of the authority log is out of reach. */
const PATIENCE = SECOND / 4;
const LOADING_LEASE = 30 * SECOND;
const WAIT_FOR_ROOM = SECOND / 2;

/** Makes the calls that are recorded, and reports their results. It claims parked intents as their lanes have slots. */
@Injectable()
export class Worker {
  /** It stays false during a recovery, in which nothing may be sent. */
  isRunning = false;
  readonly #underWay = new Set<Promise<void>>();
  readonly #loop: Loop;
  #surveyAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly lanes: Lanes,
    private readonly attempts: AttemptsService,
    private readonly connectors: Connectors,
    private readonly loader: ContentLoader,
    private readonly results: ResultsService,
    private readonly restoreGuard: RestoreGuard,
    private readonly log: Log,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(POLL, () => this.#work());
    lifecycle.drainWith(async () => {
      while (this.#underWay.size > 0) await Promise.all(this.#underWay);
    });
  }

  /** Call it once the database has an intent that is due earlier than it was. */
  wake(): void {
    this.#surveyAt = 0;
    this.#loop.wake();
  }

  /** Takes intents that are parked under this replica's claim. */
  queue(claimed: Claimed[]): void {
    this.lanes.wait(claimed, 'behind');
    if (claimed.length > 0) this.#loop.wake();
  }

  /** Begins the calls, and gives back the slots of those intents that have none. */
  start(calls: Call[], slotted: Claimed[]): void {
    for (const call of calls) void this.#track(this.#make(call), call.row.id);
    for (const { row } of slotted) this.#release(row);
  }

  async #work(): Promise<boolean> {
    this.isRunning = true;
    if (performance.now() >= this.#surveyAt) await this.#survey();
    const now = performance.now();
    const hasClaimed = await this.#claim(this.lanes.room(now));
    const taken = this.lanes.take();
    if (taken.length === 0) {
      this.#setTimer(now);
      return hasClaimed;
    }
    const groups = groupBy(taken, ({ row }) => this.view.partitionOf(row.tenant));
    const batches = Array.from(groups.values(), (group) => this.#track(this.#advance(group)));
    await within(PATIENCE, Promise.all(batches), () => new Error('late')).catch(() => undefined);
    return true;
  }

  async #survey(): Promise<void> {
    this.#surveyAt = performance.now() + POLL;
    const lanes = await survey(this.database);
    const now = performance.now();
    this.lanes.dueAt = new Map(lanes.map(({ lane, wait }) => [lane, now + wait]));
  }

  /** A lane that was due already lacks slots, and the next that is given back wakes the loop. */
  #setTimer(after: number): void {
    let next = this.#surveyAt;
    for (const dueAt of this.lanes.dueAt.values()) if (dueAt > after) next = Math.min(next, dueAt);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#loop.wake(), Math.max(next - performance.now(), 0) + 1).unref();
  }

  async #claim(room: Map<string, number>): Promise<boolean> {
    if (room.size === 0) return false;
    const rows = await claim(this.database, room, this.restoreGuard.seen);
    if (rows.length === 0) {
      // What was due has ended, or is locked. Asking again at once could spin.
      for (const lane of room.keys()) this.lanes.dueAt.delete(lane);
      this.#surveyAt = Math.min(this.#surveyAt, performance.now() + PATIENCE);
      return false;
    }
    this.#surveyAt = 0;
    const kept = new Map(rows.map((row) => [row, this.lanes.reclaim(row)]));
    const stored = await readDossiers(
      this.database,
      rows.flatMap((row) => (kept.get(row) ? [] : row.id)),
    );
    for (const row of rows) {
      const dossier = kept.get(row) ?? this.#verify(row, stored.get(row.id));
      if (!dossier) continue;
      if (dossier.decision.effect?.attachments?.length)
        void this.#track(this.#sendWithAttachments({ row, dossier }), row.id);
      else this.lanes.wait([{ row, dossier }], 'ahead');
    }
    return true;
  }

  /** A row that no longer verifies stays parked, and holds up no other. */
  #verify({ id: intentId }: ClaimedRow, stored: Dossier | undefined): VerifiedDossier | undefined {
    try {
      return stored && VerifiedDossier.verify(stored, this.keyring);
    } catch (error) {
      this.log.error('a parked dossier does not verify', error, { intentId });
      return undefined;
    }
  }

  async #advance(slotted: Claimed[]): Promise<void> {
    let calls: Call[] = [];
    try {
      calls = await this.#prepare(slotted);
    } finally {
      this.start(calls, slotted);
    }
  }

  async #prepare(claimed: Claimed[]): Promise<Call[]> {
    const caughtUpAt = await this.view.catchUp(claimed.map(({ row }) => row.tenant));
    const { done, left, errors } = await inTurns(claimed, (each) => this.attempts.check(each, caughtUpAt));
    // Their intents come back when their leases end.
    for (const error of errors) this.log.retrying(error);
    const calls = await this.attempts.advance(done);
    this.lanes.wait(left, 'ahead');
    if (calls.length > 0) this.restoreGuard.noteWork();
    if (calls.length < done.length) this.wake();
    return calls;
  }

  /** An intent with attachments goes alone, and catches up once it has its bytes, so loading uses up no sending window. */
  async #sendWithAttachments({ row, dossier }: Claimed): Promise<void> {
    const release = this.loader.reserve(row.lane, sizeOfAttachments(dossier));
    if (!release) return postpone(this.database, row, WAIT_FOR_ROOM).then(() => this.wake());
    try {
      const calls = await this.#inSlot(row, async () => {
        await postpone(this.database, row, LOADING_LEASE);
        return this.#prepare([{ row, dossier, contents: await this.loader.load(dossier) }]);
      });
      for (const call of calls) await this.#make(call);
    } finally {
      release();
    }
  }

  async #make(call: Call): Promise<void> {
    const { row, dossier, step, caughtUpAt } = call;
    // A lookup causes no effect, so no deadline holds it back.
    const left =
      step.kind === 'send' ? obligedDeadline(dossier.decision, step.obligations) - Date.now() : Infinity;
    const result = await this.#inSlot(row, () =>
      this.connectors.call(call, Math.min(caughtUpAt + SENDING_WINDOW, performance.now() + left)),
    );
    this.log.debug('a call ended', { intentId: row.id, step: step.kind, result: result.kind });
    await this.results.report(call, result);
    if (result.kind !== 'succeeded') this.wake();
  }

  /** Work that breaks off is left as it is. Its intent comes back when its lease ends, in doubt if it may have left. */
  #track(work: Promise<void>, intentId?: string): Promise<void> {
    const tracked = work
      .catch((error: unknown) =>
        intentId ? this.log.error('a call broke off', error, { intentId }) : this.log.retrying(error),
      )
      .finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  #inSlot<Value>(row: ClaimedRow, work: () => Promise<Value>): Promise<Value> {
    this.lanes.occupy(row.lane, 1);
    return work().finally(() => this.#release(row));
  }

  #release({ lane }: ClaimedRow): void {
    this.lanes.occupy(lane, -1);
    if (this.lanes.hasBacklog(lane, performance.now())) this.#loop.wake();
  }
}
