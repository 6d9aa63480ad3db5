import { Inject, Injectable } from '@nestjs/common';
import { giveWayAtTimes } from '#async';
import { allowanceOf, AuthorityView } from '#authority-log';
import { InvalidInput, type Problem } from '#contracts';
import { digestBytes, Signer } from '#crypto';
import { Database, type Transaction } from '#database';
import { assess, exposureByDeclaration, type Situation } from '#domain';
import type { VerifiedDossier } from '#dossier';
import { ENVIRONMENT, Events, RateLimiter, type ServiceEnvironment } from '#service';
import { loadStored, type IsStored } from '../contents/store.js';
import { remember, type Release } from '../grounding/remember.js';
import { awaitRequests } from '../grounding/requests.js';
import { Salts } from '../previews/salts.js';
import { Telemetry } from '../telemetry/telemetry.js';
import { countEndings } from '../track-records/track-records.js';
import { Announcer } from './announcer.js';
import { answerTo, hasContent, type Answer } from './answers.js';
import { newIntentRow, type IntentRow } from './intent.entity.js';
import { openDossier } from './open-dossier.js';
import type { Candidate } from './candidate.js';
import { RequestIds } from './request-ids.js';
import { mayRead } from './result-terms.js';
import { loadSituations, type Situations } from './situations.js';

const NEXT_TOPIC = { allow: 'cleared', require_approval: 'held', deny: 'ended' } as const;

const MOST_REPEATERS = 20;

/** The two ways in which an intent can arrive. */
type Door = 'bus' | 'http';

export interface Admitted {
  answer: Answer;
  isRepeat: boolean;
}

/** What is loaded once for all the candidates of one transaction. */
interface Batch extends Situations<Candidate> {
  tx: Transaction;
  ids: RequestIds;
  salts: Salts;
  isStored: IsStored;
  decided: VerifiedDossier[];
  /** Results of other tasks' calls that a repeat was given. */
  shared: Release[];
  door: Door;
}

const callOf = ({ request }: Candidate) => (request instanceof InvalidInput ? undefined : request.data);
const taskOf = ({ grant }: Candidate): string => grant.task;

/** Decides every intent, whether it came over the bus or over HTTP. */
@Injectable()
export class AdmissionService {
  readonly #rate: RateLimiter;

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly signer: Signer,
    private readonly events: Events,
    private readonly announce: Announcer,
    private readonly telemetry: Telemetry,
    @Inject(ENVIRONMENT) environment: ServiceEnvironment,
  ) {
    this.#rate = new RateLimiter(environment.WRIT_INTENT_RATE, 'intents');
  }

  /**
   * Catch up first. When this resolves, each candidate is decided or known as a repeat, and its events are stored.
   * Over HTTP, one that is over the rate gets a problem instead, and its request id stays free.
   */
  async admit(candidates: Candidate[], door: Door): Promise<Map<Candidate, Admitted | Problem>> {
    await awaitRequests(
      this.database,
      this.view,
      candidates.map(({ grant }) => grant),
    );
    for (const { grant, tool } of candidates) await this.view.of(grant.tenant).catalog.prepare(tool);
    const { admitted, decided } = await this.database.transaction(async (tx) => {
      const batch = await this.#load(tx, candidates, door);
      const [admitted, giveWay] = [new Map<Candidate, Admitted | Problem>(), giveWayAtTimes()];
      for (const candidate of candidates) {
        await giveWay();
        admitted.set(candidate, this.#admitOne(candidate, batch));
      }
      await batch.ids.save();
      await batch.exposures.save(this.events);
      await remember(tx, this.view, batch.shared);
      countEndings(
        tx,
        batch.decided.filter(({ outcome }) => outcome),
      );
      return { admitted, decided: batch.decided };
    });
    for (const dossier of decided) this.telemetry.decided(dossier);
    return admitted;
  }

  async #load(tx: Transaction, candidates: Candidate[], door: Door): Promise<Batch> {
    const attaching = candidates.filter(
      ({ grant, tool = '' }) => this.view.of(grant.tenant).catalog.tool(tool)?.definition.attachments,
    );
    const fingerprints = candidates.flatMap((candidate) => callOf(candidate)?.fingerprint ?? []);
    const [ids, situations, salts, isStored] = await Promise.all([
      // First, so that what follows is read under the lock.
      RequestIds.lock(tx, candidates),
      loadSituations(tx, this.view, candidates, callOf),
      Salts.load(tx, candidates.map(taskOf), fingerprints),
      loadStored(tx, attaching.map(taskOf)),
    ]);
    return { tx, ids, ...situations, salts, isStored, decided: [], shared: [], door };
  }

  #admitOne(candidate: Candidate, batch: Batch): Admitted | Problem {
    const { grant, request } = candidate;
    if (!(request instanceof InvalidInput))
      batch.exposures.mark(grant.task, exposureByDeclaration(request.data.untrustedSources));

    const situation = batch.situationOf(candidate, Date.now());
    const first = batch.ids.repeated(candidate);
    if (first) return { answer: this.#repeat(candidate, first, situation, batch), isRepeat: true };

    const excess = this.#rate.take(allowanceOf(grant, this.view));
    if (excess && batch.door === 'http') return excess;
    return { answer: this.#decide(candidate, situation, excess?.message, batch), isRepeat: false };
  }

  #decide(candidate: Candidate, situation: Situation, excess: string | undefined, batch: Batch): Answer {
    const { tx, ids, exposures, salts, isStored } = batch;
    const { grant } = candidate;
    const position = this.view.lastChangeOf(grant.tenant);
    const { dossier, charges } = openDossier(
      candidate,
      { ...situation, excess, isTaken: ids.isTaken(candidate), position, salts, isStored },
      this.signer,
    );
    const { decision, outcome } = dossier;

    const row = newIntentRow(decision, candidate, charges, situation.authority);
    // The task is marked before the call is sent, so no result can reach the agent ahead of its mark.
    exposures.mark(grant.task, row.resultExposure);
    if (outcome) {
      row.state = outcome.status;
      row.sequence = outcome.sequence;
    }
    if (dossier.isCleared) row.overdueAt = new Date(dossier.deadline);
    ids.remember(row);

    const answer = answerTo(grant.id, row, { withContent: true });
    tx.emit(this.events.handOn(NEXT_TOPIC[decision.verdict], { dossier }), this.announce.decision(decision));
    if (outcome) tx.emit(this.announce.outcome(row, outcome));
    if (candidate.leak) tx.emit(this.announce.alert(decision, candidate.leak.alert));
    batch.decided.push(dossier);
    tx.emit(...this.announce.reply(row, answer));
    return answer;
  }

  #repeat(
    { grant, request, requestId, signed }: Candidate,
    first: IntentRow,
    situation: Situation,
    { tx, ids, exposures, shared, door }: Batch,
  ): Answer {
    const withContent =
      hasContent(first) &&
      !(request instanceof InvalidInput) &&
      mayRead(assess({ ...request.data, fingerprint: undefined }, situation), first.resultTerms);
    if (withContent && first.result) {
      exposures.mark(grant.task, first.resultExposure);
      if (this.view.grant(first.grant)?.task !== grant.task)
        shared.push({ intentId: first.id, grant: grant.id, tool: request.data.tool, result: first.result });
    }
    const answer = { ...answerTo(grant.id, first, { withContent }), requestId };
    if (door === 'http') return answer;

    tx.emit(...this.announce.reply(first, answer, digestBytes(signed.signature).slice(-16)));
    const mayChange = first.sequence === 0 || first.state === 'unknown';
    if (mayChange && ![first.grant, ...first.repeaters].includes(grant.id)) {
      first.repeaters = [...first.repeaters, grant.id].slice(-MOST_REPEATERS);
      ids.remember(first);
    }
    return answer;
  }
}
