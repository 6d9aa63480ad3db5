import { Injectable } from '@nestjs/common';
import { FairBatcher } from '#async';
import { authenticate, AuthorityView, catchUpFor } from '#authority-log';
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
import { readCandidate, type Candidate } from './candidate.js';
import { loadWhereabouts } from './unknowns.js';

/** Intents over HTTP. */
@Injectable()
export class IntentsService {
  readonly #batcher = new FairBatcher((candidates: Candidate[]) => this.admission.admit(candidates, 'http'));

  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly screen: IntentScreen,
    private readonly admission: AdmissionService,
    private readonly watcher: OutcomeWatcher,
  ) {}

  /**
   * Waits up to `wait` milliseconds for the outcome, but never for a person.
   * @param hasLeft whether the caller has hung up, and so will not get the answer
   */
  async submit(
    bytes: SignedBytes,
    wait: number,
    hasLeft: () => boolean,
  ): Promise<Answer & { delivery?: Delivery }> {
    const admitted = await this.#admit(bytes);
    const answer = await this.#await(bytes, admitted, wait);
    if (!isOutcome(answer) || !isMcpTry(answer.requestId) || hasLeft()) return answer;
    return { ...answer, delivery: await deliver(this.database, answer.intentId, admitted.grant) };
  }

  async #await(
    bytes: SignedBytes,
    { answer, isRepeat, grant }: Admitted & { grant: Grant },
    wait: number,
  ): Promise<Answer> {
    if (isOutcome(answer) || answer.state === 'awaiting_approval') return answer;
    const row = await this.watcher.newsWithin(answer.intentId, wait);
    if (!row) return answer;

    // A repeat is admitted again, which checks that its grant may read the result.
    if (isRepeat) return (await this.#admit(bytes)).answer;
    return answerTo(grant.id, row, { withContent: true });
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
    const rows = await paginate(query, byTime('createdAt', 'id', 'ASC'), page);
    const sent = await loadWhereabouts(
      this.database,
      rows.items.map(({ id }) => id),
    );
    return mapPage(rows, (row) => ({
      intentId: row.id,
      requestId: row.requestId,
      state: row.state,
      integration: row.integration,
      principal: row.principal,
      tool: row.tool ?? undefined,
      createdAt: row.createdAt.toISOString(),
      ...(row.state === 'unknown' && {
        reason: row.reason,
        result: row.result ?? undefined,
        sent: sent.get(row.id),
      }),
    }));
  }

  async #admit(bytes: SignedBytes): Promise<Admitted & { grant: Grant }> {
    await catchUpFor([bytes], this.view);
    const candidate = await this.screen.check(readCandidate(await authenticate(bytes, this.view)));
    // If the batch fails, the intent is tried alone, so that one caller's fault does not fail another's request.
    const admitted = await this.#batcher
      .add(candidate.grant.tenant, candidate, candidate.signed.payload.length)
      .catch(() => this.admission.admit([candidate], 'http'));
    const own = found(admitted.get(candidate), 'intent');
    if (own instanceof Problem) throw own;
    return { ...own, grant: candidate.grant };
  }
}
