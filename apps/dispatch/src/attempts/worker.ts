import { Inject, Injectable } from '@nestjs/common';
import type { Loop } from '#async';
import { AuthorityView } from '#authority-log';
import { SECOND } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { obligedDeadline } from '#domain';
import { VerifiedDossier } from '#dossier';
import { ENVIRONMENT, Lifecycle, Log } from '#service';
import { RestoreGuard } from '#stage';
import type { DispatchEnvironment } from '../config.js';
import { Connectors } from '../connectors/connectors.js';
import { ContentLoader, sizeOfAttachments } from '../contents/content-loader.js';
import { AttemptsService } from './attempts.service.js';
import { claim, postpone, type Call, type Claimed, type ClaimedRow } from './claim.js';
import { ResultsService } from './results.service.js';

/** The first byte leaves within this long of the catch-up, or not at all. */
const SENDING_WINDOW = 2 * SECOND;
const LOADING_LEASE = 30 * SECOND;
const WAIT_FOR_ROOM = SECOND / 2;

/** Claims due intents, catches up, has their attempts recorded, makes the calls and reports the results. */
@Injectable()
export class Worker {
  /** How many slots of each lane are in use. */
  readonly #busy = new Map<string, number>();
  readonly #calls = new Set<Promise<void>>();
  readonly #loop: Loop;
  #isCrowded = false;

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly attempts: AttemptsService,
    private readonly connectors: Connectors,
    private readonly loader: ContentLoader,
    private readonly results: ResultsService,
    private readonly restoreGuard: RestoreGuard,
    private readonly log: Log,
    @Inject(ENVIRONMENT) private readonly environment: DispatchEnvironment,
    lifecycle: Lifecycle,
  ) {
    this.#loop = lifecycle.every(SECOND / 4, () => this.#work());
    lifecycle.drainWith(() => Promise.all(this.#calls));
  }

  wake(): void {
    this.#loop.wake();
  }

  async #work(): Promise<boolean> {
    const { rows, isCrowded } = await claim(
      this.database,
      this.#busy,
      this.environment.WRIT_CONNECTOR_SLOTS,
      this.restoreGuard.seen,
    );
    this.#isCrowded = isCrowded;
    if (rows.length === 0) return false;
    const claimed = rows.flatMap((row) => this.#verify(row));

    const plain: Claimed[] = [];
    for (const each of claimed) {
      if (each.dossier.decision.effect?.attachments?.length)
        this.#track(this.#sendWithAttachments(each), each.row);
      else plain.push(each);
    }
    if (plain.length === 0) return true;
    const { calls, sendBy } = await this.#prepare(plain);
    for (const call of calls) this.#track(this.#make(call, sendBy), call.row);
    return isCrowded || calls.length < plain.length;
  }

  async #prepare(claimed: Claimed[]): Promise<{ calls: Call[]; sendBy: number }> {
    const sendBy = (await this.view.catchUp()) + SENDING_WINDOW;
    const calls = await this.attempts.advance(claimed);
    if (calls.length > 0) this.restoreGuard.noteWork();
    return { calls, sendBy };
  }

  /** An intent with attachments goes alone, and catches up once it has its bytes, so loading uses up no sending window. */
  async #sendWithAttachments({ row, dossier }: Claimed): Promise<void> {
    const release = this.loader.reserve(row.lane, sizeOfAttachments(dossier));
    if (!release) return postpone(this.database, row, WAIT_FOR_ROOM);
    try {
      const { calls, sendBy } = await this.#inSlot(row, async () => {
        await postpone(this.database, row, LOADING_LEASE);
        return this.#prepare([{ row, dossier, contents: await this.loader.load(dossier) }]);
      });
      for (const call of calls) await this.#make(call, sendBy);
    } finally {
      release();
    }
  }

  /** A row that no longer verifies stays parked, and holds up no other. */
  #verify(row: ClaimedRow): Claimed[] {
    try {
      return row.dossier
        ? [{ row, dossier: VerifiedDossier.verify(row.dossier, this.keyring), contents: new Map() }]
        : [];
    } catch (error) {
      this.log.error('a parked dossier does not verify', error, { intentId: row.id });
      return [];
    }
  }

  async #make(call: Call, sendBy: number): Promise<void> {
    const { row, dossier, step } = call;
    // A lookup causes no effect, so no deadline holds it back.
    const left =
      step.kind === 'send' ? obligedDeadline(dossier.decision, step.obligations) - Date.now() : Infinity;
    const result = await this.#inSlot(row, () =>
      this.connectors.call(call, Math.min(sendBy, performance.now() + left)),
    );
    this.log.debug('a call ended', { intentId: row.id, step: step.kind, result: result.kind });
    await this.results.report(call, result);
    if (result.kind !== 'succeeded') this.wake();
  }

  /** Work that breaks off is left as it is. Its intent comes back when its lease ends, in doubt if it may have left. */
  #track(work: Promise<void>, { id: intentId }: ClaimedRow): void {
    const tracked = work
      .catch((error: unknown) => this.log.error('a call broke off', error, { intentId }))
      .finally(() => {
        this.#calls.delete(tracked);
        if (this.#isCrowded) this.wake();
      });
    this.#calls.add(tracked);
  }

  #inSlot<Value>({ lane }: ClaimedRow, work: () => Promise<Value>): Promise<Value> {
    this.#occupy(lane, 1);
    return work().finally(() => this.#occupy(lane, -1));
  }

  #occupy(lane: string, slots: number): void {
    const busy = (this.#busy.get(lane) ?? 0) + slots;
    if (busy > 0) this.#busy.set(lane, busy);
    else this.#busy.delete(lane);
  }
}
