import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Brackets, In, LessThanOrEqual, MoreThan } from 'typeorm';
import { AuthorityLog, AuthorityView } from '#authority-log';
import {
  ACCESS_LIMITS,
  LIMITS,
  Problem,
  toMilliseconds,
  toTime,
  type Agent,
  type ElevationItem,
  type ElevationQuery,
  type ElevationRequest,
  type Page,
  type Reviewed,
  type VoteRequest,
} from '#contracts';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import { assertMatchable, unmatchedIn } from '#domain';
import { Events, found, hasRole, type Person } from '#service';
import { answerer, answerOf, assertAnswerable, isRepeated } from '../asking/answers.js';
import { refuse } from '../asking/refuse.js';
import { GrantRow } from '../tasks/grant.entity.js';
import { visibleTo } from '../tasks/visibility.js';
import { ElevationRow } from './elevation.entity.js';
import { approvable, assertSeparated, itemOf, OPEN } from './elevation.js';

function concerning(person: Person) {
  const { tenant, user } = person;
  return hasRole(person, 'admin')
    ? [{ tenant }]
    : [
        { tenant, requestedBy: user },
        { tenant, owner: user },
      ];
}

function whereStatus(status: ElevationQuery['status'], now: Date) {
  if (status === undefined) return {};
  if (status === 'expired') return { status: In(OPEN), expiresAt: LessThanOrEqual(now) };
  return OPEN.includes(status) ? { status, expiresAt: MoreThan(now) } : { status };
}

@Injectable()
export class ElevationsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly log: AuthorityLog,
    private readonly events: Events,
  ) {}

  async request(person: Person, request: ElevationRequest): Promise<Reviewed<ElevationItem>> {
    const { tenant, user: requestedBy } = person;
    const agent = await this.#agentFor(person, request);
    const authority = this.view.of(tenant);
    assertMatchable(request, authority.catalog);
    return this.database.transaction(async (tx) => {
      await tx.lock([`elevations by ${tenant} ${requestedBy}`]);
      const now = await tx.now();
      const waiting = { tenant, requestedBy, status: 'pending', expiresAt: MoreThan(new Date(now)) } as const;
      if ((await tx.manager.countBy(ElevationRow, waiting)) >= ACCESS_LIMITS.pendingElevations)
        throw new Problem(
          'limit_exceeded',
          `You have ${ACCESS_LIMITS.pendingElevations} requests waiting. Cancel one.`,
        );

      const row: ElevationRow = {
        id: randomUUID(),
        tenant,
        agent: agent.id,
        epoch: agent.epoch,
        owner: agent.owner,
        requestedBy,
        request,
        status: 'pending',
        createdAt: new Date(now),
        expiresAt: new Date(now + ACCESS_LIMITS.longestWait),
        answer: null,
        revocation: null,
      };
      await this.#assertSeparated(tx, row, agent, now);
      const item = await this.#save(tx, row, person, 'requested', now);
      return { ...item, unmatched: unmatchedIn(request, authority) };
    });
  }

  async answer(
    admin: Person,
    id: string,
    vote: VoteRequest,
    status: 'approved' | 'rejected',
  ): Promise<ElevationItem> {
    const authority = this.view.of(admin.tenant);
    return this.#change(admin, id, async (tx, row, now) => {
      if (isRepeated(itemOf(row, now), status, admin, vote)) return;
      assertAnswerable(itemOf(row, now), vote);
      if (status === 'approved') {
        await this.#assertSeparated(tx, row, approvable(row, answerer(admin, authority), authority), now);
        row.expiresAt = new Date(now + toMilliseconds(row.request.expiresIn));
      }
      row.status = status;
      row.answer = answerOf(admin, vote, now);
    });
  }

  /** Cancels a request, or ends an elevation with the force of a revocation. */
  end(person: Person, id: string): Promise<ElevationItem> {
    return this.#change(person, id, (_, row, now) => {
      const { status } = itemOf(row, now);
      if (status === 'pending') row.status = 'cancelled';
      if (status !== 'approved') return;
      row.status = 'ended';
      row.revocation = {
        id: randomUUID(),
        kind: 'elevation',
        target: id,
        reason: 'The elevation was ended early.',
        by: person.user,
        at: toTime(now),
        lifted: false,
      };
    });
  }

  async get(person: Person, id: string): Promise<ElevationItem> {
    return itemOf(await this.#find(person, id), Date.now());
  }

  async list(person: Person, { status, agent, ...page }: ElevationQuery): Promise<Page<ElevationItem>> {
    const now = new Date();
    const query = this.database.manager
      .createQueryBuilder(ElevationRow, 'entry')
      .where({
        tenant: person.tenant,
        ...whereStatus(status, now),
        ...(agent === undefined ? {} : { agent }),
      })
      .andWhere(new Brackets((either) => either.where(concerning(person))));
    return mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page), (row) =>
      itemOf(row, now.getTime()),
    );
  }

  async #find(person: Person, id: string): Promise<ElevationRow> {
    const where = concerning(person).map((each) => ({ ...each, id }));
    return found(await this.database.manager.findOneBy(ElevationRow, where), 'elevation');
  }

  async #agentFor(person: Person, { agent: id, task }: ElevationRequest): Promise<Agent> {
    const own = visibleTo(person, this.view);
    const authority = this.view.of(person.tenant);
    const agent = authority.agent(id);
    const isInCharge = hasRole(person, 'admin') || agent?.owner === person.user;
    if (!isInCharge && task === undefined)
      throw new Problem(
        'forbidden',
        "Only the agent's owner or an administrator can ask for every task. Name yours.",
      );
    if (task !== undefined) {
      const where = { ...(isInCharge ? { tenant: person.tenant } : own), task };
      const grant = await this.database.manager.findOneBy(GrantRow, where);
      if (!grant) throw refuse(`There is no task ${task} of yours.`);
      if (grant.kind === 'schedule') throw refuse('A schedule calls nothing itself. Name one of its runs.');
    }
    if (!agent?.active) throw refuse(`The agent ${id} is ${agent ? 'stopped' : 'not registered'}.`);
    return agent;
  }

  /** An agent's elevations change one at a time, so that two approvals cannot break a separation between them. */
  async #change(
    person: Person,
    id: string,
    change: (tx: Transaction, row: ElevationRow, now: number) => Promise<void> | void,
  ): Promise<ElevationItem> {
    const { tenant, agent } = await this.#find(person, id);
    return this.database.transaction(async (tx) => {
      await tx.lock([`elevations of ${tenant} ${agent}`]);
      const row = await tx.manager.findOneByOrFail(ElevationRow, { id });
      const now = await tx.now();
      const { status } = row;
      await change(tx, row, now);
      await this.#announce(tx, row);
      return row.status === status ? itemOf(row, now) : this.#save(tx, row, person, row.status, now);
    });
  }

  async #assertSeparated(
    tx: Transaction,
    { tenant, request }: ElevationRow,
    agent: Agent,
    now: number,
  ): Promise<void> {
    const live = await tx.manager.findBy(ElevationRow, {
      tenant,
      agent: agent.id,
      epoch: agent.epoch,
      status: 'approved',
      expiresAt: MoreThan(new Date(now)),
    });
    const elevated = live.flatMap((row) => row.request.permissions);
    assertSeparated(agent, elevated, request.permissions, this.view.of(tenant));
  }

  /** Also on a repeat, which must not succeed before the log holds what the first request did. */
  async #announce(tx: Transaction, row: ElevationRow): Promise<void> {
    const { id, tenant, agent, epoch, request, answer, revocation } = row;
    const change = { tenant, version: 1, forgetAt: toTime(row.expiresAt.getTime() + LIMITS.retention) };
    if (revocation) {
      await this.log.append(tx, {
        ...change,
        kind: 'revocation',
        id: revocation.id,
        by: revocation.by,
        body: revocation,
      });
    } else if (row.status === 'approved' && answer) {
      const { permissions, task } = request;
      const body = { id, agent, epoch, permissions, task, expiresAt: row.expiresAt.toISOString() };
      await this.log.append(tx, { ...change, kind: 'elevation', id, by: answer.by, body });
    }
  }

  async #save(
    tx: Transaction,
    row: ElevationRow,
    { user: by }: Person,
    action: string,
    now: number,
  ): Promise<ElevationItem> {
    await tx.writeAll(ElevationRow, [row], 'replace');
    const after = itemOf(row, now);
    tx.emit(this.events.change({ tenant: row.tenant, by, kind: 'elevation', id: row.id, action, after }));
    return after;
  }
}
