import { Inject, Injectable } from '@nestjs/common';
import { allowanceOf, AuthorityView } from '#authority-log';
import { InvalidInput, type Problem, type State, type Verdict } from '#contracts';
import { digestBytes, Signer } from '#crypto';
import { Database, type Transaction } from '#database';
import { assess, exposureByDeclaration, exposureByResult, UNEXPOSED, type Situation } from '#domain';
import type { VerifiedDossier } from '#dossier';
import { ENVIRONMENT, Events, RateLimiter, type ServiceEnvironment } from '#service';
import { loadStored, type IsStored } from '../contents/stored.js';
import { Exposures } from '../exposure/exposures.js';
import { livePreviews } from '../previews/previews.service.js';
import { Salts } from '../previews/salts.js';
import { Telemetry } from '../telemetry/telemetry.js';
import { countEndings, loadTrackRecords, type TrackRecordOf } from '../track-records/track-records.js';
import { Announcer } from './announcer.js';
import { answerTo, type Answer } from './answers.js';
import { changedTaskOf, type IntentRow } from './intent.entity.js';
import { openDossier } from './open-dossier.js';
import type { Proposal } from './proposal.js';
import { RequestIds } from './request-ids.js';
import { mayRead, resultTermsOf } from './result-terms.js';
import { loadUnresolved } from './unknowns.js';

const NEXT = {
  allow: { state: 'policy_checked', topic: 'cleared' },
  require_approval: { state: 'awaiting_approval', topic: 'held' },
  deny: { state: 'denied', topic: 'ended' },
} as const satisfies Record<Verdict, { state: State; topic: string }>;

const MOST_REPEATERS = 20;

type Door = 'bus' | 'http';

export interface Admitted {
  answer: Answer;
  isRepeat: boolean;
}

interface Batch {
  tx: Transaction;
  ids: RequestIds;
  exposures: Exposures;
  trackRecordOf: TrackRecordOf;
  unresolved: Map<Proposal, string[]>;
  previewed: Set<string>;
  salts: Salts;
  isStored: IsStored;
  decided: VerifiedDossier[];
  door: Door;
}

/** Where every intent enters, by either door. */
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
   * Catch up first. When this resolves, each proposal is decided or known as a repeat, and its events are stored.
   * Over HTTP, one that is over the rate gets a problem instead, and its request id stays free.
   */
  async admit(proposals: Proposal[], door: Door): Promise<Map<Proposal, Admitted | Problem>> {
    const { admitted, decided } = await this.database.transaction(async (tx) => {
      const batch = await this.#load(tx, proposals, door);
      const admitted = new Map(proposals.map((proposal) => [proposal, this.#admitOne(proposal, batch)]));
      await batch.ids.save();
      await batch.exposures.save(this.events);
      await countEndings(
        tx,
        batch.decided.filter(({ outcome }) => outcome),
      );
      return { admitted, decided: batch.decided };
    });
    for (const dossier of decided) this.telemetry.decided(dossier);
    return admitted;
  }

  async #load(tx: Transaction, proposals: Proposal[], door: Door): Promise<Batch> {
    const grants = proposals.map(({ grant }) => grant);
    const attaching = proposals.filter(
      ({ grant, tool = '' }) => this.view.of(grant.tenant).catalog.tool(tool)?.definition.attachments,
    );
    const fingerprints = proposals.flatMap(({ request }) =>
      request instanceof InvalidInput ? [] : (request.data.fingerprint ?? []),
    );
    const calls = proposals.flatMap((proposal) => {
      const { grant, request } = proposal;
      return request instanceof InvalidInput ? [] : [{ grant, data: request.data, proposal }];
    });
    const ids = await RequestIds.lock(tx, proposals);
    const unresolved = await loadUnresolved(tx, calls, this.view);
    return {
      tx,
      ids,
      unresolved: new Map([...unresolved].map(([{ proposal }, intentIds]) => [proposal, intentIds])),
      exposures: await Exposures.load(
        tx,
        grants.map(({ task }) => task),
      ),
      trackRecordOf: await loadTrackRecords(tx, grants),
      previewed: await livePreviews(tx, fingerprints),
      salts: await Salts.load(
        tx,
        grants.map(({ task }) => task),
        fingerprints,
      ),
      isStored: await loadStored(
        tx,
        attaching.map(({ grant }) => grant.task),
      ),
      decided: [],
      door,
    };
  }

  #admitOne(proposal: Proposal, batch: Batch): Admitted | Problem {
    const { grant, request } = proposal;
    if (!(request instanceof InvalidInput))
      batch.exposures.mark(grant.task, exposureByDeclaration(request.data.untrustedSources));

    const situation = {
      grant,
      authority: this.view.of(grant.tenant),
      exposure: batch.exposures.of(grant.task),
      trackRecord: batch.trackRecordOf(grant),
      unresolved: batch.unresolved.get(proposal),
      now: Date.now(),
    };
    const first = batch.ids.repeated(proposal);
    if (first) return { answer: this.#repeat(proposal, first, situation, batch), isRepeat: true };

    const excess = this.#rate.take(allowanceOf(grant, this.view));
    if (excess && batch.door === 'http') return excess;
    return { answer: this.#decide(proposal, situation, excess?.message, batch), isRepeat: false };
  }

  #decide(proposal: Proposal, situation: Situation, excess: string | undefined, batch: Batch): Answer {
    const { tx, ids, exposures, previewed, salts, isStored } = batch;
    const { grant, requestId, requestKey, submission } = proposal;
    const position = this.view.positionOf(grant.tenant);
    const { dossier, charges } = openDossier(
      proposal,
      { ...situation, excess, isTaken: ids.isTaken(proposal), position, previewed, salts, isStored },
      this.signer,
    );
    const { decision, outcome } = dossier;

    // Marked now, so that the mark exists before the result does.
    const tool = outcome ? undefined : situation.authority.catalog.tool(dossier.effect.tool);
    const resultExposure = tool ? exposureByResult(tool.definition) : UNEXPOSED;
    exposures.mark(grant.task, resultExposure);

    const row: IntentRow = {
      id: dossier.intentId,
      requestKey,
      submission,
      requestId,
      resultExposure,
      tenant: grant.tenant,
      integration: grant.integration,
      principal: grant.principal,
      grant: grant.id,
      repeaters: [],
      tool: decision.tool ?? null,
      // Whether a person must be asked after all, only approvals can say.
      state: decision.hasConsent ? 'policy_checked' : NEXT[decision.verdict].state,
      resultTerms: resultTermsOf(dossier.decision.obligations, charges),
      sequence: outcome?.sequence ?? 0,
      reason: decision.reason,
      result: null,
      dossier: dossier.isCleared ? dossier.toJSON() : null,
      overdueAt: dossier.isCleared ? new Date(dossier.deadline) : null,
      changesTask: changedTaskOf(decision),
      endedAt: null,
      delivered: false,
      createdAt: new Date(situation.now),
    };
    ids.remember(row);

    const answer = answerTo(grant.id, row, { withResult: true });
    tx.emit(this.events.parcel(NEXT[decision.verdict].topic, { dossier }), this.announce.decision(decision));
    if (outcome) tx.emit(this.announce.outcome(row, outcome));
    if (proposal.leak) tx.emit(this.announce.alert(decision, proposal.leak.alert));
    batch.decided.push(dossier);
    tx.emit(...this.announce.reply(row, answer));
    return answer;
  }

  #repeat(
    { grant, request, requestId, signed }: Proposal,
    first: IntentRow,
    situation: Situation,
    { tx, ids, exposures, door }: Batch,
  ): Answer {
    const withResult =
      first.result !== null &&
      !(request instanceof InvalidInput) &&
      mayRead(assess({ ...request.data, fingerprint: undefined }, situation), first);
    if (withResult) exposures.mark(grant.task, first.resultExposure);
    const answer = { ...answerTo(grant.id, first, { withResult }), requestId };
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
