import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { giveWay } from '#async';
import { AuthorityView, LeakScreen } from '#authority-log';
import type { Message } from '#bus';
import {
  EvaluationRequest,
  InvalidInput,
  leakOf,
  orInvalid,
  validate,
  type Evaluation,
  type Evaluations,
  type EvaluationsRequest,
  type EvaluationsSemantic,
} from '#contracts';
import { Database } from '#database';
import { deny, type Assessment } from '#domain';
import { Events, type Person } from '#service';
import { Spending } from '#stage';
import { loadSituations } from '../intents/situations.js';
import { argumentsOf, assessQuestion, evaluate, type Circumstances } from './evaluate.js';
import { trailEntryOf, type Answered } from './trail-entry.js';

/** The decision after which the rest of a batch is left unanswered. */
const STOPS_AT: Record<EvaluationsSemantic, boolean | undefined> = {
  execute_all: undefined,
  deny_on_first_deny: false,
  permit_on_first_permit: true,
};

/** The enforcement point, and its own id for the request. */
type Asker = Person & { requestId: string | undefined };

const unreadable = ({ message }: InvalidInput): Evaluation => ({
  decision: false,
  context: { error: { status: 400, message } },
});

/** Answers questions, and records each answer before it is given. Nothing is executed, marked or spent. */
@Injectable()
export class AuthzenService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly screen: LeakScreen,
    private readonly spending: Spending,
    private readonly events: Events,
  ) {}

  async evaluate(asker: Asker, question: EvaluationRequest): Promise<Evaluation> {
    const assessment = await this.#assess(question, await this.#circumstances(asker.tenant, [question]));
    const evaluation = evaluate(assessment, await this.spending.of(assessment.charges));
    await this.#record(asker, [{ question, assessment, evaluation }]);
    return evaluation;
  }

  async evaluateAll(
    asker: Asker,
    { evaluations: asked, options, ...defaults }: EvaluationsRequest,
  ): Promise<Evaluations> {
    const questions = asked.map((each) =>
      orInvalid(() => validate(EvaluationRequest, { ...defaults, ...each })),
    );
    const circumstances = await this.#circumstances(
      asker.tenant,
      questions.flatMap((each) => (each instanceof InvalidInput ? [] : each)),
    );

    const ruled: (InvalidInput | { question: EvaluationRequest; assessment: Assessment })[] = [];
    for (const question of questions) {
      ruled.push(
        question instanceof InvalidInput
          ? question
          : { question, assessment: await this.#assess(question, circumstances) },
      );
      // Intents share this process, and must not wait for a long batch.
      await giveWay();
    }
    const used = await this.spending.of(
      ruled.flatMap((each) => (each instanceof InvalidInput ? [] : each.assessment.charges)),
    );
    const all = ruled.map((each): Answered =>
      each instanceof InvalidInput
        ? { question: each, evaluation: unreadable(each) }
        : { ...each, evaluation: evaluate(each.assessment, used) },
    );

    const last = all.findIndex(
      ({ evaluation }) => evaluation.decision === STOPS_AT[options.evaluations_semantic],
    );
    const answered = last === -1 ? all : all.slice(0, last + 1);
    await this.#record(asker, answered);
    return { evaluations: answered.map(({ evaluation }) => evaluation) };
  }

  async #assess(question: EvaluationRequest, circumstances: Circumstances): Promise<Assessment> {
    const { subject, action, resource } = question;
    const { tenant } = circumstances;
    await circumstances.authority.catalog.prepare(action.name);
    const said = JSON.stringify([
      subject.id,
      action.name,
      action.properties ?? {},
      resource.id,
      resource.properties ?? {},
    ]);
    const label = await (await this.screen.detectorOf(tenant)).find(Buffer.from(said));
    if (label === undefined) return assessQuestion(question, circumstances);

    const leak = leakOf('the question', label);
    const alert = this.events.alert(tenant, `leak/${randomUUID()}`, { reason: leak.alert });
    await this.database.transaction((tx) => tx.emit(alert));
    return deny(leak.reason, 'intent');
  }

  async #record({ tenant, user: by, requestId }: Asker, answered: Answered[]): Promise<void> {
    const entries: Message[] = [];
    for (const each of answered) {
      entries.push(this.events.change({ tenant, by, ...trailEntryOf(each, requestId) }));
      await giveWay();
    }
    await this.database.transaction((tx) => tx.emit(...entries));
  }

  async #circumstances(tenant: string, questions: EvaluationRequest[]): Promise<Circumstances> {
    const authority = this.view.of(tenant);
    const ofGrants = questions.flatMap((question) => {
      const grant = question.subject.type === 'grant' && authority.grant(question.subject.id);
      return grant ? [{ question, grant }] : [];
    });
    const now = Date.now();
    if (ofGrants.length === 0) return { tenant, authority, now, situations: new Map() };

    const { situationOf } = await this.database.transaction((tx) =>
      loadSituations(tx, this.view, ofGrants, ({ question }) => {
        const tool = question.action.name;
        const args = argumentsOf(question, authority);
        // An unknown tool's name may hold a NUL, which PostgreSQL refuses.
        if (args instanceof InvalidInput || !authority.catalog.tool(tool)) return undefined;
        return { tool, arguments: args };
      }),
    );
    const situations = new Map(ofGrants.map((each) => [each.question, situationOf(each, now)]));
    return { tenant, authority, now, situations };
  }
}
