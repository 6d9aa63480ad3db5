import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { AuthorityView } from '#authority-log';
import { Problem, toTime, type Page, type PlanItem, type PlanQuery, type VoteRequest } from '#contracts';
import { byTime, Database, paginate } from '#database';
import { found, type Person } from '#service';
import { ExposureCopies } from '#stage';
import { closed } from '../asking/closed.js';
import { consentItemOf } from '../consents/consent-item.js';
import { ConsentRow } from '../consents/consent.entity.js';
import { checkGiver, ConsentsService } from '../consents/consents.service.js';
import { PlanCloser } from './plan-closer.js';
import { fingerprintOf, planItemOf } from './plan-item.js';
import { PlanRow } from './plan.entity.js';

/** A person's side of plans: those of their own tasks, and of their services'. */
@Injectable()
export class PlansService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly consents: ConsentsService,
    private readonly closer: PlanCloser,
    private readonly exposures: ExposureCopies,
  ) {}

  /** Oldest first. */
  async list(person: Person, { status, ...page }: PlanQuery): Promise<Page<PlanItem>> {
    const query = this.database.manager
      .createQueryBuilder(PlanRow, 'plan')
      .where({ ...this.#visibleTo(person), status });
    const { items, next } = await paginate(query, byTime('createdAt', 'id', 'ASC'), page);
    return { items: await this.#itemsOf(items), next };
  }

  async get(person: Person, id: string): Promise<PlanItem> {
    const rows = await this.database.manager.findBy(PlanRow, { ...this.#visibleTo(person), id });
    return found((await this.#itemsOf(rows))[0], 'plan of yours');
  }

  /** When a yes resolves, the plan answers for the task's next call. */
  async answer(
    person: Person,
    id: string,
    status: 'approved' | 'rejected',
    { fingerprint, comment }: VoteRequest,
  ): Promise<PlanItem> {
    const where = { ...this.#visibleTo(person), id };
    const { tenant, user, authentication } = person;
    const answer = await this.database.transaction(async (tx) => {
      const row = found(
        await tx.manager.findOne(PlanRow, { where, lock: { mode: 'pessimistic_write' } }),
        'plan of yours',
      );
      const { principal, task, grant, tools, resources, limits, validUntil } = row.terms;
      const authority = this.view.of(tenant);
      const giver = checkGiver(person, principal, authority);

      // Returned, not thrown, so that a closing commits.
      const now = await tx.now();
      const why = await this.closer.closeIfLapsed(tx, row, now);
      if (row.status !== 'pending') return closed('The plan', row.status, why);
      if (fingerprint !== fingerprintOf(row))
        throw new Problem(
          'fingerprint_mismatch',
          "That is not this plan's fingerprint. Read the plan again.",
        );

      row.vote = { user, at: toTime(now), authentication, comment };
      await this.closer.close(tx, row, status);
      const exposure = await this.exposures.of(task, tx);
      if (status === 'rejected') return planItemOf(row, exposure);
      const consent = await this.consents.give(tx, tenant, {
        id,
        kind: 'plan',
        principal,
        holder: task,
        grant,
        resources,
        limits,
        tools: tools.map(({ name, version }) => ({ name, version })),
        givenBy: user,
        authentication,
        epochs: { giver },
        createdAt: toTime(now),
        expiresAt: validUntil,
      });
      return planItemOf(row, exposure, consentItemOf(consent, authority));
    });
    if (answer instanceof Problem) throw answer;
    return answer;
  }

  #visibleTo(person: Person) {
    const authority = this.view.of(person.tenant);
    return { tenant: person.tenant, principal: In(authority.principalsOf(person.user)) };
  }

  async #itemsOf(plans: PlanRow[]): Promise<PlanItem[]> {
    const rows = await this.database.manager.findBy(ConsentRow, { id: In(plans.map(({ id }) => id)) });
    const consents = new Map(rows.map((row) => [row.id, consentItemOf(row, this.view.of(row.tenant))]));
    const exposureOf = await this.exposures.load(plans.map(({ task }) => task));
    return plans.map((plan) => planItemOf(plan, exposureOf(plan.task), consents.get(plan.id)));
  }
}
