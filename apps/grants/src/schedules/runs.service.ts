import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IsNull } from 'typeorm';
import { ROUTES } from '#api';
import { AuthorityView, receiveRepeatable } from '#authority-log';
import {
  Problem,
  type RunRequest,
  SECOND,
  toMilliseconds,
  toTime,
  type Grant,
  type Schedule,
} from '#contracts';
import { Database, type Transaction } from '#database';
import type { Authority } from '#domain';
import { Events, type SignedBytes } from '#service';
import { alive } from '../tasks/alive.js';
import { GrantRow } from '../tasks/grant.entity.js';
import { GrantStore } from '../tasks/grant.store.js';
import { lineageOf } from '../tasks/new-grant.js';
import { assertRepeat, markOf } from '../tasks/repeats.js';

const Run = ROUTES['POST /v1/runs'].event;

const refuse = (why: string, headers = {}): Problem => new Problem('run_refused', why, headers);

/** The person who made the schedule, if they have been disabled since, or no longer own its service. */
function goneCreator({ creator, principal, epochs }: Grant, authority: Authority): string | undefined {
  const { id, epoch } = creator ?? { id: principal, epoch: epochs.principal };
  const person = authority.user(id);
  const isOwner = !creator || authority.user(principal)?.owner === id;
  return person?.active && person.epoch === epoch && isOwner ? undefined : id;
}

function runOf(parent: Grant, { runFor, limits }: Schedule, request: RunRequest, now: number): Grant {
  const { actor, integration, permissions, maxEffect, maxDepth, audiences, epochs } = parent;
  return {
    ...lineageOf(parent),
    actor,
    integration,
    permissions,
    maxEffect,
    maxDepth,
    audiences,
    epochs,
    limits,
    key: request.key,
    instance: request.instance ?? parent.instance,
    task: randomUUID(),
    createdAt: toTime(now),
    expiresAt: toTime(Math.min(now + toMilliseconds(runFor), Date.parse(parent.expiresAt))),
  };
}

@Injectable()
export class RunsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly grants: GrantStore,
    private readonly events: Events,
  ) {}

  async start(bytes: SignedBytes): Promise<Grant> {
    const { grant, request, meter } = await receiveRepeatable(bytes, Run, this.view);
    const { schedule } = grant;
    if (!schedule) throw refuse("Only a schedule's grant can start a run.");
    const authority = this.view.of(grant.tenant);
    await this.#tellIfOrphaned(grant, authority);
    alive(grant, authority, 'run_refused', 'The schedule');
    if (request.data.key.x === grant.key.x)
      throw refuse('A run needs a key of its own: with this one, it could start further runs.');

    const mark = markOf(request);
    return this.database.transaction(async (tx) => {
      const { body } = await this.grants.lock(tx, grant.id);
      const earlier = await tx.manager.findOneBy(GrantRow, { schedule: grant.id, requestId: request.id });
      if (earlier) {
        assertRepeat(earlier.requestDigest, mark, 'run');
        return this.grants.announce(tx, earlier, grant.actor);
      }
      meter();
      const now = await tx.now();
      await this.#assertDue(tx, body, schedule, now);
      return this.grants.add(tx, 'run', runOf(body, schedule, request.data, now), grant.actor, mark);
    });
  }

  /**
   * Refuses a run that is not due. Replicas agree, because the schedule's row is locked and the clock is the
   * database's.
   */
  async #assertDue(tx: Transaction, grant: Grant, { every, runs }: Schedule, now: number): Promise<void> {
    const where = { schedule: grant.id };
    if (runs !== undefined && (await tx.manager.countBy(GrantRow, where)) >= runs)
      throw refuse(`The schedule has had all of its ${runs} runs. Ask its creator for a new one.`);

    const last = await tx.manager.findOne(GrantRow, { where, order: { createdAt: 'DESC' } });
    const due = last ? last.createdAt.getTime() + toMilliseconds(every) : Date.parse(grant.startsAt ?? '');
    if (now < due) {
      const retryAfter = String(Math.ceil((due - now) / SECOND));
      throw refuse(`The next run is not due before ${toTime(due)}.`, { 'retry-after': retryAfter });
    }
  }

  /**
   * Tells the agent's owner, once, that the schedule's creator is gone. The notice's id names the owner, because a
   * change's event carries no values.
   */
  async #tellIfOrphaned(grant: Grant, authority: Authority): Promise<void> {
    const { id, tenant, actor: agent } = grant;
    const creator = goneCreator(grant, authority);
    const owner = authority.agent(agent)?.owner;
    if (creator === undefined || owner === undefined) return;
    await this.database.transaction(async (tx) => {
      const { affected } = await tx.manager.update(GrantRow, { id, told: IsNull() }, { told: owner });
      if (!affected) return;
      const notice = { tenant, by: agent, kind: 'notice', id: owner, action: 'schedule_orphaned' };
      tx.emit(this.events.change({ ...notice, after: { schedule: id, agent, owner, creator } }));
    });
  }
}
