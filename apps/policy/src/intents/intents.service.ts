import { Injectable } from '@nestjs/common';
import { Batcher } from '#async';
import { authenticate, AuthorityView } from '#authority-log';
import {
  isMcpTry,
  Problem,
  type Delivery,
  type Grant,
  type IntentItem,
  type Page,
  type PageQuery,
  type State,
} from '#contracts';
import { byTime, Database, mapPage, paginate } from '#database';
import { found, type SignedBytes } from '#service';
import { OutcomeWatcher } from '../outcomes/outcome-watcher.js';
import { AdmissionService, type Admitted } from './admission.service.js';
import { answerTo, isOutcome, type Answer } from './answers.js';
import { IntentScreen } from './intent-screen.js';
import { IntentRow } from './intent.entity.js';
import { deliver } from './mcp-tries.js';
import { readProposal, type Proposal } from './proposal.js';

const BATCH = 100;

/** Intents over HTTP. */
@Injectable()
export class IntentsService {
  readonly #batcher = new Batcher((proposals: Proposal[]) => this.admission.admit(proposals, 'http'), BATCH);

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly screen: IntentScreen,
    private readonly admission: AdmissionService,
    private readonly watcher: OutcomeWatcher,
  ) {}

  /**
   * Waits up to `patience` milliseconds for the outcome, but never for a person.
   * @param hasLeft whether the caller has hung up, and so will not get the answer
   */
  async submit(
    bytes: SignedBytes,
    patience: number,
    hasLeft: () => boolean,
  ): Promise<Answer & { delivery?: Delivery }> {
    const admitted = await this.#admit(bytes);
    const answer = await this.#await(bytes, admitted, patience);
    if (!isOutcome(answer) || !isMcpTry(answer.requestId) || hasLeft()) return answer;
    return { ...answer, delivery: await deliver(this.database, answer.intentId, admitted.grant) };
  }

  async #await(
    bytes: SignedBytes,
    { answer, isRepeat, grant }: Admitted & { grant: Grant },
    patience: number,
  ): Promise<Answer> {
    if (isOutcome(answer) || answer.state === 'awaiting_approval') return answer;
    if (!(await this.watcher.hasNewsWithin(answer.intentId, patience))) return answer;

    // A repeat must show its right to the result afresh.
    if (isRepeat) return (await this.#admit(bytes)).answer;
    const row = await this.database.manager.findOneByOrFail(IntentRow, { id: answer.intentId });
    return answerTo(grant.id, row, { withResult: true });
  }

  /** What is waiting or unknown, oldest first. */
  async list(
    tenant: string,
    { state, ...page }: PageQuery & { state?: State | undefined },
  ): Promise<Page<IntentItem>> {
    const query = this.database.manager
      .createQueryBuilder(IntentRow, 'intent')
      .where({ tenant, ...(state ? { state } : {}) })
      .andWhere(`state NOT IN ('succeeded', 'failed', 'denied')`);
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'ASC'), page), (row) => ({
      intentId: row.id,
      requestId: row.requestId,
      state: row.state,
      integration: row.integration,
      principal: row.principal,
      tool: row.tool ?? undefined,
      createdAt: row.createdAt.toISOString(),
      ...(row.state === 'unknown' && { reason: row.reason, result: row.result ?? undefined }),
    }));
  }

  async #admit(bytes: SignedBytes): Promise<Admitted & { grant: Grant }> {
    await this.view.catchUp();
    const proposal = await this.screen.check(readProposal(await authenticate(bytes, this.view)));
    // Alone, if its batch fails: one caller's fault must not be another's.
    const admitted = await this.#batcher.add(proposal).catch(() => this.admission.admit([proposal], 'http'));
    const own = found(admitted.get(proposal), 'intent');
    if (own instanceof Problem) throw own;
    return { ...own, grant: proposal.grant };
  }
}
