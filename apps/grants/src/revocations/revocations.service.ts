import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { AuthorityLog, AuthorityView } from '#authority-log';
import {
  Problem,
  SECOND,
  toTime,
  type AgentItem,
  type Page,
  type RetirementRequest,
  type RevocationQuery,
  type RevocationRequest,
  type RevocationStatus,
} from '#contracts';
import { byTime, Database, mapPage, paginate, type Transaction } from '#database';
import { Events, found, hasRole, type Person } from '#service';
import { itemOf } from '../identities/identities.service.js';
import { isRetired, revokedUser, stopped, type Author } from '../identities/identity.js';
import { IdentityStore } from '../identities/identity.store.js';
import { assertBase } from '../identities/revisions.js';
import { newRevocationRow, RevocationRow, statusOf } from './revocation.entity.js';
import { RevocationStore } from './revocation.store.js';
import { withNames } from './names.js';
import { findTarget, identityTarget, type Target } from './targets.js';

const SETTLEMENT_WAIT = 5 * SECOND;

@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly log: AuthorityLog,
    private readonly identities: IdentityStore,
    private readonly store: RevocationStore,
    private readonly events: Events,
  ) {}

  /** When this resolves, the revocation is in the authority log, and no revalidation that starts later passes. */
  async revoke(person: Person, request: RevocationRequest): Promise<RevocationStatus> {
    const { kind, reason } = request;
    const authority = this.view.of(person.tenant);
    const candidate = await findTarget(request, person, authority, this.database.manager);
    const isOwn = authority.principalsOf(person.user).some((id) => id === candidate?.owner);
    if (!hasRole(person, 'admin') && !isOwn) {
      throw new Problem('forbidden', `Only an administrator can revoke a ${kind} that is not their own.`);
    }
    if (kind === 'user' && !candidate) {
      throw new Problem(
        'not_found',
        'There is no such user. To shut out someone whom Writ has not met, put them as a user with active: false.',
      );
    }
    const target = found(candidate, kind);

    const status = await this.database.transaction(async (tx) => {
      // The epoch is raised first, so that a view which holds the revocation holds the new epoch too.
      if (kind === 'agent')
        await this.identities.change(tx, person, kind, [target.id], (before) => stopped(found(before, kind)));
      if (kind === 'user')
        await this.identities.change(tx, person, kind, [target.id], (before, id) =>
          revokedUser(before, id, toTime(Date.now())),
        );
      return this.add(tx, person, { kind, reason }, target);
    });
    const own = { user: person.user, session: person.authentication.session };
    return (kind === 'user' || kind === 'session') && own[kind] === target.id
      ? this.#settled(status)
      : status;
  }

  /** Revokes an agent so that nobody can enable it again. Retiring it a second time changes nothing. */
  retire(person: Person, id: string, { reason }: RetirementRequest, base?: string): Promise<AgentItem> {
    return this.database.transaction(async (tx) => {
      const retiredAt = toTime(await tx.now());
      let target: Target | undefined;
      const [agent] = await this.identities.change(tx, person, 'agent', [id], (row) => {
        const before = found(row, 'agent');
        if (isRetired(before.body)) return before;
        assertBase(base, before.body);
        target = identityTarget(id, before.body.owner);
        return stopped({ ...before, body: { ...before.body, retiredAt } });
      });
      if (target) await this.add(tx, person, { kind: 'agent', reason }, target);
      return itemOf(found(agent, 'agent'));
    });
  }

  /** Someone who has shut themselves out cannot ask later what was in flight, so their answer waits for that. */
  async #settled(status: RevocationStatus): Promise<RevocationStatus> {
    const deadline = Date.now() + SETTLEMENT_WAIT;
    let latest = status;
    while (!latest.settled && Date.now() < deadline) {
      await setTimeout(SECOND / 10);
      latest = statusOf(await this.database.manager.findOneByOrFail(RevocationRow, { id: status.id }));
    }
    return latest;
  }

  /** Appends a revocation that the caller has authorized. A user's or an agent's epoch must be raised before it. */
  async add(
    tx: Transaction,
    { tenant, user: by }: Author,
    { kind, reason }: Omit<RevocationRequest, 'id'>,
    { id: target, owner, forgetAt }: Target,
  ): Promise<RevocationStatus> {
    const id = randomUUID();
    const body = { id, kind, target, reason, by, at: toTime(await tx.now()), lifted: false };
    const row = newRevocationRow(tenant, body, owner);
    await tx.writeAll(RevocationRow, [row]);
    await this.log.append(tx, { kind: 'revocation', tenant, id, version: 1, by, forgetAt, body });
    tx.emit(this.events.change({ tenant, by, kind: 'revocation', id, action: 'created', after: body }));
    return statusOf(row);
  }

  lift({ tenant, user: by }: Person, id: string): Promise<RevocationStatus> {
    return this.database.transaction(async (tx) => {
      await tx.lock([`revocation ${id}`]);
      const row = found(await tx.manager.findOneBy(RevocationRow, { tenant, id }), 'revocation');
      const before = row.body;
      if (before.kind !== 'tool' && before.kind !== 'connector') {
        throw new Problem(
          'irrevocable',
          "Only a tool's or a connector's revocation can be lifted. Revoked grants stay dead.",
        );
      }
      const body = { ...before, lifted: true };
      await tx.manager.update(RevocationRow, { id }, { body });
      await this.log.append(tx, { kind: 'revocation', tenant, id, version: 2, by, body });
      if (!before.lifted)
        tx.emit(
          this.events.change({ tenant, by, kind: 'revocation', id, action: 'lifted', before, after: body }),
        );
      return { ...statusOf(row), ...body };
    });
  }

  async get(person: Person, id: string): Promise<RevocationStatus> {
    const find = () => this.#visibleTo(person).andWhere({ id }).getOne();
    const row = (await find()) ?? (await this.store.catchUpWith(person.tenant, id).then(find));
    return statusOf(found(row, 'revocation'));
  }

  async list(person: Person, { show, ...page }: RevocationQuery): Promise<Page<RevocationStatus>> {
    const query = this.#visibleTo(person);
    if (show) query.andWhere('(in_flight IS NULL OR json_array_length(in_flight) > 0)');
    const { items, next } = mapPage(await paginate(query, byTime('createdAt', 'id', 'DESC'), page), statusOf);
    const { tenant } = person;
    return { items: await withNames(items, tenant, this.view.of(tenant), this.database.manager), next };
  }

  #visibleTo(person: Person) {
    const { tenant, user } = person;
    const query = this.database.manager.createQueryBuilder(RevocationRow, 'revocation').where({ tenant });
    if (hasRole(person, 'admin')) return query;
    const owners = this.view.of(tenant).principalsOf(person.user);
    return query.andWhere(`(owner = ANY(:owners) OR body ->> 'by' = :user)`, { owners, user });
  }
}
