import { minorUnits, toMilliseconds, type Conditions, type DelegationRequest, type Limits } from '#contracts';
import type { Authority } from './authority.js';
import { isStronger } from './intersection.js';
import { firstExcess } from './permissions/permissions.js';
import { edgeFault, type LiveChain } from './chain.js';

function widerLimit(parent: Limits, child: Limits): string | undefined {
  if (parent.calls !== undefined && (child.calls ?? 0) > parent.calls)
    return `limits.calls: the parent allows ${parent.calls}`;

  if (parent.rows !== undefined && (child.rows ?? 0) > parent.rows)
    return `limits.rows: the parent allows ${parent.rows}`;

  const [outer, inner] = [parent.rate, child.rate];
  if (outer && inner && inner.calls * toMilliseconds(outer.per) > outer.calls * toMilliseconds(inner.per)) {
    return `limits.rate: the parent allows ${outer.calls} calls per ${outer.per}`;
  }
  for (const wanted of parent.spend ? (child.spend ?? []) : []) {
    const cap = parent.spend?.find(({ currency }) => currency === wanted.currency);
    if (!cap || minorUnits(wanted) > minorUnits(cap))
      return `limits.spend: the parent allows ${wanted.currency} ${cap?.amount ?? 0}`;
  }
  return undefined;
}

/** Hours need no check: a call must fall within those of every grant in its chain. */
function widerCondition(parent: Conditions, child: Conditions): string | undefined {
  for (const list of ['labels', 'regions', 'environments'] as const) {
    const extra = child[list]?.find((wanted) => parent[list]?.includes(wanted) === false);
    if (extra !== undefined) return `conditions.${list}: the parent does not list ${extra}`;
  }
  return undefined;
}

function forbiddenEdge(
  { agent, integration }: DelegationRequest,
  { grant, links }: LiveChain,
  authority: Authority,
): string | undefined {
  if (links.some((link) => link.agent.id === agent))
    return `agent: ${agent} is already in the chain, which would loop`;
  const last = links.at(-1);
  return last && edgeFault(last, { agent, integration: integration ?? grant.integration }, authority);
}

/** What a delegation would widen, or undefined if it only narrows. What it leaves out, it inherits. */
export function widening(
  request: DelegationRequest,
  chain: LiveChain,
  authority: Authority,
): string | undefined {
  const parent = chain.grant;
  if (parent.schedule) return 'the schedule: it delegates nothing itself, so start a run of it';
  if (parent.maxDepth === 0) return 'maxDepth: the parent grant may not be delegated any deeper';
  if (request.maxDepth >= parent.maxDepth)
    return `maxDepth: the parent leaves a depth of at most ${parent.maxDepth - 1}`;
  if (isStronger(request.maxEffect, parent.maxEffect))
    return `maxEffect: the parent allows at most ${parent.maxEffect}`;

  const audience = request.audiences?.find((wanted) => parent.audiences?.includes(wanted) === false);
  if (audience !== undefined) return `audiences: the parent does not list ${audience}`;

  const excess = firstExcess(parent.permissions, request.permissions);
  if (excess)
    return `permissions: the parent does not hold the scope ${excess.scope} on the resource ${excess.pattern}`;

  const wider = chain.links
    .map(
      ({ grant }) =>
        widerLimit(grant.limits ?? {}, request.limits ?? {}) ??
        widerCondition(grant.conditions ?? {}, request.conditions ?? {}),
    )
    .find(Boolean);
  return wider ?? forbiddenEdge(request, chain, authority);
}
