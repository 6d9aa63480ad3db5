import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LessThanOrEqual, MoreThan } from 'typeorm';
import { AuthorityView, receiveRepeatable } from '#authority-log';
import {
  ACCESS_LIMITS,
  ExtensionRequest,
  HOUR,
  InvalidInput,
  LIMITS,
  Problem,
  toMilliseconds,
  workloadRequest,
  type Exposure,
  type Extension,
  type ExtensionQuery,
  type Page,
  type VoteRequest,
} from '#contracts';
import { digestJson } from '#crypto';
import { byTime, Database, mapPage, paginate, purge, type Transaction } from '#database';
import { assertMatchable, defaultApprover } from '#domain';
import { Events, found, Lifecycle, type Person, type SignedBytes } from '#service';
import { ExposureCopies } from '#stage';
import { answerer, answerOf, assertAnswerable, isRepeated } from '../asking/answers.js';
import { refuse } from '../asking/refuse.js';
import { alive } from '../tasks/alive.js';
import { GrantStore } from '../tasks/grant.store.js';
import { assertRepeat, markOf } from '../tasks/repeats.js';
import { visibleTo } from '../tasks/visibility.js';
import { ExtensionRow } from './extension.entity.js';
import { addsNothing, assertExtensible, extensionOf } from './extension.js';

const Request = workloadRequest('writ.extension.v1', ExtensionRequest);

function whereStatus(status: ExtensionQuery['status'], now: Date) {
  if (status === 'pending') return { status, expiresAt: MoreThan(now) };
  if (status === 'expired') return { status: 'pending', expiresAt: LessThanOrEqual(now) };
  return status ? { status } : {};
}

/** Progressive consent. Every change of a request is made under the lock of its grant. */
@Injectable()
export class ExtensionsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly grants: GrantStore,
    private readonly events: Events,
    private readonly exposures: ExposureCopies,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purge(database, 'extensions', 'expires_at < $1', LIMITS.requestMemory));
  }

  /** The same request again tells how it stands. */
  async ask(bytes: SignedBytes): Promise<Extension> {
    const { grant, request, meter } = await receiveRepeatable(bytes, Request, this.view);
    const { id: requestId, data } = request;
    const { principal } = alive(grant, this.view.of(grant.tenant), 'access_refused');
    if (grant.parent !== undefined || grant.schedule)
      throw refuse("Only a task's own grant can be extended: not a delegation, a schedule or a run.");

    return this.database.transaction(async (tx) => {
      const locked = await this.grants.lock(tx, grant.id);
      const basis = locked.body;
      const now = await tx.now();
      const earlier = await tx.manager.findOneBy(ExtensionRow, { grant: grant.id, requestId });
      if (earlier) {
        assertRepeat(digestJson(earlier.request), markOf(request), 'extension');
        // A workload that reads `confirmed` acts on it at once, so the log must hold it by then.
        if (earlier.status === 'confirmed') await this.grants.announce(tx, locked, grant.actor);
        return extensionOf(earlier, basis, await this.exposures.of(grant.task, tx), now);
      }
      meter();
      assertMatchable(data, this.view.of(grant.tenant).catalog);
      if (addsNothing(basis, data)) throw new InvalidInput('data: the task holds all of this already');
      assertExtensible(basis, data, principal);
      await this.#assertRoom(tx, grant.id, now);

      const row: ExtensionRow = {
        id: randomUUID(),
        tenant: grant.tenant,
        principal: grant.principal,
        grant: grant.id,
        requestId,
        basis,
        status: 'pending',
        createdAt: new Date(now),
        expiresAt: new Date(Math.min(now + toMilliseconds(data.validFor), Date.parse(grant.expiresAt))),
        request: data,
        answer: null,
      };
      return this.#save(tx, row, grant.actor, 'requested', now);
    });
  }

  async answer(
    person: Person,
    id: string,
    vote: VoteRequest,
    status: 'confirmed' | 'rejected',
  ): Promise<Extension> {
    const { grant, principal } = await this.#find(person, id);
    const authority = this.view.of(person.tenant);
    if (person.user !== defaultApprover({ principal }, authority))
      throw new Problem('forbidden', "Only the task's user, or its service's owner, can answer this.");
    answerer(person, authority);

    return this.database.transaction(async (tx) => {
      const locked = await this.grants.lock(tx, grant);
      const row = await tx.manager.findOneByOrFail(ExtensionRow, { id });
      const now = await tx.now();
      const shown = extensionOf(row, locked.body, await this.exposures.of(row.basis.task, tx), now);
      if (isRepeated(shown, status, person, vote)) {
        await this.grants.announce(tx, locked, person.user);
        return shown;
      }
      assertAnswerable(shown, vote);
      if (status === 'confirmed') {
        assertExtensible(locked.body, row.request, alive(locked.body, authority, 'access_refused').principal);
        await this.grants.revise(tx, locked, shown.after, { by: person.user, action: 'extended' });
      }
      Object.assign(row, { status, basis: locked.body, answer: answerOf(person, vote, now) });
      return this.#save(tx, row, person.user, status, now);
    });
  }

  async get(person: Person, id: string): Promise<Extension> {
    const row = await this.#find(person, id);
    return this.#show(row, await this.exposures.of(row.basis.task));
  }

  async list(person: Person, { status, ...page }: ExtensionQuery): Promise<Page<Extension>> {
    const query = this.database.manager
      .createQueryBuilder(ExtensionRow, 'entry')
      .where({ ...visibleTo(person, this.view), ...whereStatus(status, new Date()) });
    const rows = await paginate(query, byTime('createdAt', 'id', 'DESC'), page);
    const exposureOf = await this.exposures.load(rows.items.map(({ basis }) => basis.task));
    return mapPage(rows, (row) => this.#show(row, exposureOf(row.basis.task)));
  }

  #show(row: ExtensionRow, exposure: Exposure): Extension {
    return extensionOf(row, this.view.grant(row.grant), exposure, Date.now());
  }

  async #find(person: Person, id: string): Promise<ExtensionRow> {
    const where = { ...visibleTo(person, this.view), id };
    return found(await this.database.manager.findOneBy(ExtensionRow, where), 'extension');
  }

  /** A task that keeps asking would wear its user down. */
  async #assertRoom(tx: Transaction, grant: string, now: number): Promise<void> {
    const { pendingExtensions, extensionsPerHour } = ACCESS_LIMITS;
    const caps = [
      [{ status: 'pending', expiresAt: MoreThan(new Date(now)) }, pendingExtensions, 'waiting'],
      [{ createdAt: MoreThan(new Date(now - HOUR)) }, extensionsPerHour, 'from the last hour'],
    ] as const;
    for (const [where, most, which] of caps) {
      if ((await tx.manager.countBy(ExtensionRow, { grant, ...where })) >= most)
        throw new Problem('limit_exceeded', `The task has ${most} requests ${which}. Ask again later.`);
    }
  }

  async #save(
    tx: Transaction,
    row: ExtensionRow,
    by: string,
    action: string,
    now: number,
  ): Promise<Extension> {
    await tx.writeAll(ExtensionRow, [row], 'replace');
    const after = extensionOf(row, row.basis, await this.exposures.of(row.basis.task, tx), now);
    tx.emit(this.events.change({ tenant: row.tenant, by, kind: 'extension', id: row.id, action, after }));
    return after;
  }
}
