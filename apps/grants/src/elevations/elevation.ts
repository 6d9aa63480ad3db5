import { Problem, visible, type Agent, type ElevationItem, type Permissions } from '#contracts';
import { digestJson } from '#crypto';
import { brokenSeparation, firstExcess, type Authority } from '#domain';
import { assertSecondPerson, Expiry, fitApprover, permissionLines } from '#prompts';
import type { ElevationRow } from './elevation.entity.js';

export const refuse = (why: string): Problem => new Problem('access_refused', why);

export const EXPIRY = new Expiry<ElevationRow['status']>(['pending', 'approved']);

export function itemOf(row: ElevationRow, now: number): ElevationItem {
  const { id, request, requestedBy } = row;
  const where = request.task === undefined ? 'in every task' : `in the task ${request.task}`;
  return {
    id,
    status: EXPIRY.statusOf(row, now),
    ...request,
    requestedBy,
    fingerprint: digestJson({ id, requestedBy, request }),
    display: {
      title: visible(`${requestedBy} asks to elevate ${request.agent} for ${request.expiresIn}, ${where}`),
      adds: permissionLines(request.permissions),
      unverified: { reason: visible(request.reason) },
    },
    answer: row.answer ?? undefined,
    revocation: row.revocation?.id,
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt.toISOString(),
  };
}

/** @param elevated what the agent's other elevations give it, in any task */
export function assertSeparated(
  agent: Agent,
  elevated: Permissions,
  added: Permissions,
  { catalog }: Authority,
): void {
  const touched = catalog.bundle.separations.filter(({ scopes }) =>
    added.some((entry) => entry.scopes.some((scope) => scopes.includes(scope))),
  );
  const broken = brokenSeparation([...agent.permissions, ...elevated, ...added], touched);
  if (broken) {
    throw new Problem(
      'duties_conflict',
      `The agent ${agent.id} would hold ${broken.scopes.join(' and ')}, which ${broken.id} keeps apart.`,
    );
  }
}

/** An approver is a second person, who holds the requested permissions personally. */
export function assertMayApprove(user: string, row: ElevationRow, authority: Authority): void {
  assertSecondPerson(user, row.requestedBy, authority);
  const excess = firstExcess(fitApprover(user, authority).permissions, row.request.permissions);
  if (excess)
    throw new Problem(
      'forbidden',
      `You do not hold the scope ${excess.scope} on the resource ${excess.pattern} yourself.`,
    );
}

/** The agent to elevate, unless it was stopped or the requester was disabled while the request waited. */
export function agentToElevate(row: ElevationRow, authority: Authority): Agent {
  const requester = authority.user(row.requestedBy);
  if (requester?.active === false) throw refuse(`${requester.id}, who requested this, is disabled.`);
  const agent = authority.agent(row.agent);
  if (!agent?.active || agent.epoch !== row.epoch)
    throw refuse(`The agent ${row.agent} was stopped after this was requested.`);
  return agent;
}
