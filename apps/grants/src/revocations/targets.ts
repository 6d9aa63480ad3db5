import { In, IsNull, type EntityManager } from 'typeorm';
import { LIMITS, toTime, Uuid, type RevocationRequest } from '#contracts';
import type { Authority } from '#domain';
import type { Person } from '#service';
import { GrantRow } from '../tasks/grant.entity.js';
import { forgetAtOf } from '../tasks/grant.store.js';

export interface Target {
  /** The id as Writ spells it. */
  id: string;
  /** Who may revoke it besides an administrator. */
  owner?: string | undefined;
  /**
   * When the views may forget the revocation, because nothing that it covers can still be alive. If absent, they never
   * do.
   */
  forgetAt?: string;
}

const after = (lifetime: number): string => toTime(Date.now() + lifetime + LIMITS.retention);

/** A session's revocation must outlast every grant and consent that was made in that session. */
export const sessionTarget = (id: string, owner?: string): Target => ({
  id,
  owner,
  forgetAt: after(Math.max(LIMITS.grantLifetime, LIMITS.consentLifetime)),
});

/** The raised epoch is what ends the grants, so the revocation need be kept only until every service has read it. */
export const identityTarget = (id: string, owner: string): Target => ({ id, owner, forgetAt: after(0) });

export const taskTarget = ({ task, principal, body }: GrantRow): Target => ({
  id: task,
  owner: principal,
  forgetAt: forgetAtOf(body),
});

/** What a revocation is aimed at, or undefined if the tenant has no such thing. */
export async function findTarget(
  { kind, id }: RevocationRequest,
  person: Person,
  authority: Authority,
  manager: EntityManager,
): Promise<Target | undefined> {
  const { tenant, user } = person;
  switch (kind) {
    case 'grant':
    case 'task': {
      if (!Uuid.safeParse(id).success) return undefined;
      const row = await manager.findOneBy(
        GrantRow,
        kind === 'grant' ? { tenant, id } : { tenant, task: id, parent: IsNull() },
      );
      return row ? { ...taskTarget(row), id: kind === 'grant' ? row.id : row.task } : undefined;
    }
    case 'session': {
      // An unknown id is accepted too, because a session that has no task yet must be kept from starting one.
      const isOwn =
        id === person.authentication.session ||
        (await manager.existsBy(GrantRow, {
          tenant,
          principal: In(authority.principalsOf(person.user)),
          session: id,
          parent: IsNull(),
        }));
      return sessionTarget(id, isOwn ? user : undefined);
    }
    case 'user':
      // An administrator need not be registered. An id that Writ has never met is likelier to be a typing mistake.
      return id === user || authority.knowsPerson(id) ? identityTarget(id, id) : undefined;
    case 'agent': {
      const agent = authority.agent(id);
      return agent && identityTarget(id, agent.owner);
    }
    case 'tool':
      return authority.catalog.tool(id) && { id };
    case 'connector':
      return authority.catalog.bundle.connectors.some((connector) => connector.id === id)
        ? { id }
        : undefined;
  }
}
