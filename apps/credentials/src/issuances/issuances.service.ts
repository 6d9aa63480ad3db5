import { Inject, Injectable } from '@nestjs/common';
import { FairBatcher, TURN, within, type Loop } from '#async';
import type { Message } from '#bus';
import { HOUR, LIMITS, reason, SECOND, type Reason } from '#contracts';
import { Keyring } from '#crypto';
import { Backlog, Database, purge, type Transaction } from '#database';
import { VerifiedDossier } from '#dossier';
import { ENVIRONMENT, Events, Lifecycle, Log, type ServiceEnvironment } from '#service';
import { BatchMemo } from './batch-memo.js';
import { IssuanceRow } from './issuance.entity.js';
import { Issuer, numberOf, type Issued } from './issuer.js';
import { Lanes } from './lanes.js';
import { ParkedRow } from './parked.entity.js';

/** How long a batch waits for its issuances. It does not wait at all for a lane that is already this late. */
const BATCH_WAIT = SECOND / 4;
const SLOTS = 500;
/** How long a parked intent is left to the replica that is working on it. */
const LEASE = 30 * SECOND;
/** How often the database is asked for what other replicas have left. */
const POLL = 2 * SECOND;
const LONGEST_PAUSE = 10 * SECOND;

const CLAIM = `
  UPDATE credentials.parked SET tries = tries + 1, due_at = now() + interval '${LEASE} ms'
  WHERE id = ANY(ARRAY(
    SELECT id FROM (
      SELECT id, sum(size) OVER (ORDER BY due_at, id) - size AS ahead FROM (
        SELECT id, size, due_at FROM credentials.parked WHERE due_at <= now() AND lane <> ALL($1)
        ORDER BY due_at LIMIT 100 FOR UPDATE SKIP LOCKED) AS due) AS ordered
    WHERE ahead < ${TURN.bytes}))
  RETURNING dossier, tries`;

const laneOf = ({ effect }: VerifiedDossier): string => `${effect.tenant}/${effect.connector}`;
const parkedId = (dossier: VerifiedDossier): string => `${dossier.intentId}/${numberOf(dossier)}`;

/** Any other is not stored. If its record is delivered again it is issued again, and dispatch takes only the first. */
const needsRow = ({ tokens, alert }: Issued): boolean => Boolean(tokens?.length) || alert !== undefined;

/** Undefined if it has failed, and should be tried again. */
type Work = Promise<Issued | undefined>;

interface Job {
  dossier: VerifiedDossier;
  /** Absent while its lane has no slot. */
  work: Work | undefined;
}

const laneFull = (limit: number): Reason =>
  reason(
    'limit_exceeded',
    `This connector is at its limit of ${limit} calls waiting for a credential. Try later, under a new request id.`,
  );

/**
 * Hands each intent to dispatch, with an issuance or a refusal, because from here on only dispatch may end it.
 * One whose credential is slow or out of reach is parked, so that it delays no other.
 */
@Injectable()
export class IssuancesService {
  readonly #lanes = new Lanes(SLOTS);
  readonly #following = new Set<Promise<unknown>>();
  readonly #unparking = new FairBatcher((messages: Issued[]) => this.#unpark(messages));
  readonly #backlog: Backlog;
  readonly #loop: Loop;

  constructor(
    private readonly database: Database,
    private readonly issuer: Issuer,
    private readonly events: Events,
    private readonly log: Log,
    private readonly keyring: Keyring,
    @Inject(ENVIRONMENT) environment: ServiceEnvironment,
    lifecycle: Lifecycle,
  ) {
    this.#backlog = new Backlog(
      environment.WRIT_MAX_PARKED_PER_CONNECTOR,
      'SELECT count(*) FROM credentials.parked WHERE lane = key',
    );
    lifecycle.every(HOUR, () => purge(database, 'issuances', 'issued_at < $1', LIMITS.requestMemory));
    this.#loop = lifecycle.every(POLL, () => this.#resume());
    lifecycle.drainWith(() => Promise.all(this.#following));
  }

  /** When this resolves, each intent is on its way to dispatch or is parked. */
  async issue(dossiers: VerifiedDossier[]): Promise<void> {
    const memo = new BatchMemo();
    const finished = new Map<VerifiedDossier, Issued | undefined>();
    const jobs = dossiers.map((dossier) => ({
      dossier,
      isAwaited: this.#lanes.delayOf(laneOf(dossier)) < BATCH_WAIT,
      work: this.#lanes.isFull(laneOf(dossier)) ? undefined : this.#start(dossier, memo),
    }));
    const awaited = jobs.flatMap(({ dossier, isAwaited, work }) =>
      isAwaited && work ? [work.then((message) => finished.set(dossier, message))] : [],
    );
    await within(BATCH_WAIT, Promise.all(awaited), () => new Error('late')).catch(() => undefined);

    const ready = [...finished.values()].filter((message) => message !== undefined);
    const rest = jobs.filter(({ dossier }) => !finished.get(dossier));
    const relayed = ready.filter((each) => !needsRow(each)).map((each) => this.#messageOf(each));
    if (relayed.length === jobs.length) return this.database.relay(relayed);

    const refused = await this.database.transaction(async (tx): Promise<Job[]> => {
      tx.relay(...relayed);
      await this.#handOn(tx, ready.filter(needsRow));
      return rest.length === 0 ? [] : this.#park(tx, rest);
    });
    if (rest.some(({ work }) => !work)) this.#loop.wake();
    for (const job of rest) {
      // Even work that is no longer wanted must finish before shutdown: it may be spending a refresh token.
      if (job.work && refused.includes(job)) this.#track(job.work);
      else if (job.work) this.#follow(job.dossier, job.work, 0);
    }
  }

  /** Returns those that their lane had no room for. They go on to dispatch with a refusal. */
  async #park(tx: Transaction, jobs: Job[]): Promise<Job[]> {
    await this.#backlog.expect(
      tx,
      jobs.map(({ dossier }) => laneOf(dossier)),
    );
    const now = await tx.now();
    const [rows, refused]: [ParkedRow[], Job[]] = [[], []];
    for (const job of jobs) {
      const { dossier, work } = job;
      const lane = laneOf(dossier);
      // A renewal may be needed to resolve a doubt, and dispatch's own limit bounds those.
      if (numberOf(dossier) === 1 && this.#backlog.isFull(lane)) {
        refused.push(job);
        continue;
      }
      this.#backlog.add(lane);
      const dueAt = new Date(work ? now + LEASE : now);
      rows.push({ id: parkedId(dossier), lane, dossier: dossier.toJSON(), tries: 0, dueAt });
    }
    await tx.writeAll(ParkedRow, rows, 'keep');
    await this.#handOn(
      tx,
      refused.map(({ dossier }) => this.issuer.refuse(dossier, laneFull(this.#backlog.limit))),
    );
    return refused;
  }

  #start(dossier: VerifiedDossier, memo: BatchMemo): Work {
    return this.#lanes
      .run(laneOf(dossier), () => this.issuer.issue(dossier, memo))
      .catch((error: unknown) => {
        this.log.retrying(error);
        return undefined;
      });
  }

  /** If this fails, or the process dies, the lease runs out and the intent is taken up again. */
  #follow(dossier: VerifiedDossier, work: Work, tries: number): void {
    this.#track(
      work.then((message) =>
        message
          ? this.#unparking.add(dossier.effect.tenant, message, dossier.size)
          : this.#postpone(dossier, tries),
      ),
    );
  }

  #track(work: Promise<unknown>): void {
    const following = work.catch(this.log.retrying).finally(() => this.#following.delete(following));
    this.#following.add(following);
  }

  async #resume(): Promise<boolean> {
    const rows = await this.database.query<Pick<ParkedRow, 'dossier' | 'tries'>>(CLAIM, [this.#lanes.full]);
    const memo = new BatchMemo();
    for (const row of rows) {
      try {
        const dossier = VerifiedDossier.verify(row.dossier, this.keyring);
        this.#follow(dossier, this.#start(dossier, memo), row.tries);
      } catch (error) {
        // One that cannot be verified must not hold up those that were claimed with it.
        this.log.retrying(error);
      }
    }
    return rows.length > 0;
  }

  async #postpone(dossier: VerifiedDossier, tries: number): Promise<void> {
    const pause = Math.min(BATCH_WAIT * 2 ** tries, LONGEST_PAUSE);
    await this.database.query(
      `UPDATE credentials.parked SET due_at = now() + $2::float8 * interval '1 ms' WHERE id = $1`,
      [parkedId(dossier), pause],
    );
    setTimeout(() => this.#loop.wake(), pause + 1).unref();
  }

  async #unpark(messages: Issued[]): Promise<void> {
    await this.database.transaction(async (tx) => {
      await this.#handOn(tx, messages);
      await tx.query('DELETE FROM credentials.parked WHERE id = ANY($1)', [
        messages.map(({ dossier }) => parkedId(dossier)),
      ]);
    });
    // Their slots are free for those that were parked without one.
    this.#loop.wake();
  }

  #messageOf({ dossier, sealed }: Issued): Message {
    return this.events.handOn('issued', { dossier, sealed });
  }

  async #handOn(tx: Transaction, messages: Issued[]): Promise<void> {
    const issued = new Map<IssuanceRow, Issued>();
    for (const message of messages) {
      const { intentId, effect } = message.dossier;
      const issuance = message.dossier.all('issuance').at(-1);
      if (issuance && needsRow(message)) {
        const [{ id, number, at }, { tenant, connector }] = [issuance, effect];
        const tokens = message.tokens ?? [];
        issued.set({ intentId, number, id, tenant, connector, tokens, issuedAt: new Date(at) }, message);
      } else tx.emit(this.#messageOf(message));
    }
    const fresh = new Set(await tx.writeAll(IssuanceRow, [...issued.keys()], 'keep'));
    for (const [row, message] of issued) {
      if (!fresh.has(row)) continue;
      tx.emit(this.#messageOf(message));
      const { alert } = message;
      if (!alert) continue;
      const { tenant, intentId, requestId, principal, actor, task, tool, chain } = message.dossier.decision;
      const data = { intentId, requestId, principal, actor, task, tool, chain, reason: alert };
      tx.emit(this.events.alert(tenant, `${intentId}/${alert.code}`, data));
    }
  }
}
