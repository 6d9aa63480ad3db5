import { reason, type Agent, type Grant, type Permissions, type Reason, type User } from '#contracts';
import type { Authority } from './authority.js';

export interface Link {
  grant: Grant;
  agent: Agent;
  /** The agent's own, and those of its elevations that hold for this grant now. */
  agentPermissions: Permissions;
}

/** A grant that is alive, with everyone it depends on as they are now. */
export interface LiveChain {
  grant: Grant;
  principal: User;
  /** From the task down to `grant`. */
  links: Link[];
}

export const isReason = (value: object): value is Reason => 'code' in value;

/** The grants from the task down, as far up as they are known. */
export function chainOf(grant: Grant, authority: Authority): Grant[] {
  const parent = grant.parent === undefined ? undefined : authority.grant(grant.parent);
  return parent ? [...chainOf(parent, authority), grant] : [grant];
}

const revoked = (what: string): Reason => reason('revoked', `${what} Ask the user to start a new task.`);

/** What an agent holds now. Without a task, it holds every live elevation. */
export function permissionsOf(agent: Agent, authority: Authority, now: number, task?: string): Permissions {
  const elevated = authority
    .elevationsOf(agent.id)
    .filter(
      ({ id, epoch, expiresAt }) =>
        epoch === agent.epoch && now < Date.parse(expiresAt) && !authority.isRevoked('elevation', id),
    )
    .filter((elevation) => task === undefined || (elevation.task ?? task) === task);
  return [...agent.permissions, ...elevated.flatMap(({ permissions }) => permissions)];
}

const suspended = (who: string): Reason =>
  reason('risk_signalled', `The identity provider reports a high risk for ${who}. Ask an administrator.`);

/** @param task the acting grant's, so that a run's elevation holds at its schedule's link too */
function linkOf(grant: Grant, task: string, authority: Authority, now: number): Link | Reason {
  const agent = authority.agent(grant.actor);
  if (!agent?.active)
    return reason('agent_inactive', `The agent ${grant.actor} is stopped. Ask an administrator.`);
  if (agent.epoch !== grant.epochs.actor)
    return revoked(`The agent ${grant.actor} was stopped after it got its grant.`);
  if (agent.risk === 'high') return suspended(`the agent ${agent.id}`);
  if (authority.isRevoked('task', grant.task)) return revoked('The task was revoked.');
  if (authority.isRevoked('grant', grant.id)) return revoked(`The grant ${grant.id} was revoked.`);
  if (!authority.catalog.integration(grant.integration)) {
    return revoked(`The integration ${grant.integration} is no longer in the bundle.`);
  }
  if (now >= Date.parse(grant.expiresAt)) {
    return reason(
      'grant_expired',
      `The grant expired at ${grant.expiresAt}. Ask the user to start a new task.`,
    );
  }
  return { grant, agent, agentPermissions: permissionsOf(agent, authority, now, task) };
}

/** Why the one above may not delegate to this agent or integration, if it may not. */
export function edgeFault(
  { grant, agent }: Link,
  to: { agent: string; integration: string },
  authority: Authority,
): string | undefined {
  if (!agent.delegatesTo.includes(to.agent))
    return `agent: ${to.agent} is not in the delegatesTo of ${agent.id}`;
  const others = authority.catalog.integration(grant.integration)?.delegatesTo ?? [];
  return to.integration === grant.integration || others.includes(to.integration)
    ? undefined
    : `integration: ${to.integration} is not in the delegatesTo of ${grant.integration}`;
}

/** A service acts only while the person who answers for it can. */
function ownerFault({ creator }: Grant, { id, owner }: User, authority: Authority): Reason | undefined {
  const person = owner === undefined ? undefined : authority.user(owner);
  if (person?.active === false)
    return reason('principal_inactive', `The owner of ${id} is disabled. Ask an administrator.`);
  if (creator && (creator.id !== person?.id || creator.epoch !== person.epoch)) {
    return revoked(`${creator.id}, who began this task, was disabled or no longer owns ${id}.`);
  }
  return creator && person?.risk === 'high' ? suspended(`the user ${creator.id}`) : undefined;
}

/** Whether a grant, and every grant above it, is alive now; otherwise why not. */
export function liveChainOf(known: Grant, authority: Authority, now: number): LiveChain | Reason {
  // It may have been narrowed since the caller looked it up.
  const grant = authority.grant(known.id) ?? known;
  const principal = authority.user(grant.principal);
  if (!principal?.active) {
    return reason('principal_inactive', `The user ${grant.principal} is disabled. Ask an administrator.`);
  }
  if (principal.epoch !== grant.epochs.principal)
    return revoked('The user was disabled after this task began.');
  if (authority.isSessionRevoked(grant.creator?.id ?? grant.principal, grant.authentication))
    return revoked('The login session was revoked.');
  if (principal.risk === 'high') return suspended(`the user ${principal.id}`);
  const orphaned = ownerFault(grant, principal, authority);
  if (orphaned) return orphaned;

  const chain = chainOf(grant, authority);
  if (chain[0]?.parent !== undefined) return revoked('A grant above this one is gone.');
  const links: Link[] = [];
  for (const each of chain) {
    const link = linkOf(each, grant.task, authority, now);
    if (isReason(link)) return link;
    const above = links.at(-1);
    // A run is below its schedule, but was not delegated.
    const fault =
      above &&
      !above.grant.schedule &&
      edgeFault(above, { agent: each.actor, integration: each.integration }, authority);
    if (fault) return revoked(`The delegation is no longer allowed (${fault}).`);
    links.push(link);
  }
  return { grant, principal, links };
}
