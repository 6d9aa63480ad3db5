import { Controller } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import type { Unspent } from '#contracts';
import { Database, type Transaction } from '#database';
import { decide } from '#domain';
import type { VerifiedDossier, VerifiedMessage } from '#dossier';
import { Consumes, Events } from '#service';
import { Stage } from '#stage';
import { remember, type Release } from '../grounding/remember.js';
import { Announcer } from '../intents/announcer.js';
import { answerTo, hasContent } from '../intents/answers.js';
import type { IntentRow } from '../intents/intent.entity.js';
import { mayRead } from '../intents/result-terms.js';
import { loadSituations } from '../intents/situations.js';
import { trackUnknowns } from '../intents/unknowns.js';
import { Telemetry } from '../telemetry/telemetry.js';
import { countEndings } from '../track-records/track-records.js';
import { OutcomeWatcher } from './outcome-watcher.js';
import { storeEndings, type Ending } from './store-endings.js';

class MustCatchUp extends Error {}

/** An outcome that was settled later may never reach the agent, so only a first one vouches. */
function releaseOf({ row, dossier: { decision } }: Ending): Release[] {
  const { id, grant, tool, result, state, sequence } = row;
  const effect = state === 'succeeded' && sequence === 1 ? decision.effect : undefined;
  return result && tool !== null ? [{ intentId: id, grant, tool, result, effect }] : [];
}

/** Learns what became of an intent, and publishes its outcome and replies. */
@Controller()
export class OutcomesConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly announce: Announcer,
    private readonly events: Events,
    private readonly watcher: OutcomeWatcher,
    private readonly telemetry: Telemetry,
  ) {}

  @Consumes('ended')
  ended(records: BusRecord[]): Promise<void> {
    return this.stage.dossiers(
      records,
      ({ dossier }) => dossier.outcome !== undefined || 'the dossier has no outcome',
      (messages) => this.#endAll(messages),
    );
  }

  /**
   * Catching up is needed only to decide whether a repeater may read a result, so only a batch that has a repeater does
   * it.
   */
  async #endAll(messages: VerifiedMessage[]): Promise<void> {
    // What a result vouches for depends on its grant and its tool, which this replica may not have read yet.
    for (const {
      dossier: { decision },
      result,
    } of messages)
      if (result) await this.view.reach(decision.tenant, decision.authorityPosition);
    const commit = (hasCaughtUp: boolean) =>
      this.database.transaction((tx) => this.#end(tx, messages, hasCaughtUp));
    const endings = await commit(false).catch(async (error: unknown) => {
      if (!(error instanceof MustCatchUp)) throw error;
      await this.view.catchUp(messages.map(({ dossier }) => dossier.decision.tenant));
      return commit(true);
    });
    this.watcher.tell(endings.map(({ row }) => row));
    for (const { dossier } of endings) this.telemetry.ended(dossier);
  }

  /** Returns the endings that are news. */
  async #end(tx: Transaction, messages: VerifiedMessage[], hasCaughtUp: boolean): Promise<Ending[]> {
    const endings = await storeEndings(tx, messages);
    const fresh = endings.filter(({ isRepeat }) => !isRepeat);
    if (!hasCaughtUp && fresh.some(({ row }) => row.repeaters.length > 0)) throw new MustCatchUp();
    for (const ending of endings) await this.#announce(tx, ending);
    const states = new Map(endings.map(({ row }) => [row.id, row.state]));
    await trackUnknowns(
      tx,
      endings.map(({ dossier }) => dossier),
      (id) => states.get(id),
      this.view,
    );
    await remember(tx, this.view, fresh.flatMap(releaseOf));
    countEndings(
      tx,
      fresh.map(({ dossier }) => dossier),
    );
    return fresh;
  }

  /**
   * A final outcome stays in its row, so a redelivery can say it again, and it needs no outbox. A later outcome may
   * replace an unknown one before that.
   */
  async #announce(tx: Transaction, { row, dossier, outcome, isRepeat }: Ending): Promise<void> {
    // Policy announced its own denials when it made them.
    if (isRepeat && dossier.decision.verdict === 'deny') return;
    const { state } = row;
    const news = [
      this.announce.outcome(row, outcome),
      ...this.announce.reply(row, answerTo(row.grant, row, { withContent: true })),
    ];
    if (state !== 'unknown') tx.relay(...news);
    if (isRepeat) return;
    if (state === 'unknown') tx.emit(...news);
    if (dossier.approval?.consent && (state === 'denied' || state === 'failed'))
      tx.emit(this.events.notice('unspent', row.id, { unspent: row.id } satisfies Unspent));
    for (const grant of row.repeaters) {
      const withContent = hasContent(row) && (await this.#share(grant, row, dossier, tx));
      tx.emit(...this.announce.reply(row, answerTo(grant, row, { withContent }), grant));
    }
  }

  /** A repeater gets the result or feedback only if its own grant covers the call now. A result exposes its task. */
  async #share(
    grantId: string,
    row: IntentRow,
    { effect }: VerifiedDossier,
    tx: Transaction,
  ): Promise<boolean> {
    const grant = this.view.grant(grantId);
    if (!grant) return false;
    const repeater = { grant };
    const { exposures, situationOf } = await loadSituations(tx, this.view, [repeater], () => undefined);
    if (!mayRead(decide(effect, situationOf(repeater, Date.now())), row.resultTerms)) return false;
    if (row.result) exposures.mark(grant.task, row.resultExposure);
    await exposures.save(this.events);
    if (row.result && grant.task !== effect.task)
      await remember(tx, this.view, [
        { intentId: row.id, grant: grantId, tool: effect.tool, result: row.result },
      ]);
    return true;
  }
}
