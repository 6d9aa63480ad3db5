import {
  Problem,
  RISK_LEVELS,
  toMilliseconds,
  toTime,
  type PlanData,
  type PlanTerms,
  type Risk,
} from '#contracts';
import { newSalt } from '#crypto';
import {
  assertCanHold,
  assertMatchable,
  missingLimit,
  riskOfCategory,
  versionUnder,
  type Authority,
  type LiveChain,
} from '#domain';

export const highest = (risks: Risk[]): Risk =>
  RISK_LEVELS.findLast((level) => risks.includes(level)) ?? 'low';

function plannedTool(
  name: string,
  data: PlanData & { salt: string },
  authority: Authority,
): PlanTerms['tools'][number] {
  const tool = authority.catalog.tool(name);
  if (!tool) throw new Problem('plan_refused', `The bundle has no tool ${name}.`);
  const missing = missingLimit(tool.definition, data.limits);
  if (missing !== undefined) throw new Problem('plan_refused', missing);
  const { category, description, consequence, money, risk = [] } = tool.definition;
  // No plan answers for a critical call.
  const levels = risk.map(({ level }) => level).filter((level) => level !== 'critical');
  return {
    name,
    version: versionUnder(data, tool.version),
    category,
    description,
    consequence,
    destination: tool.connector.baseUrl,
    risk: highest([riskOfCategory(category), ...levels]),
    movesMoney: money !== undefined || category === 'funds',
  };
}

/** Ties a plan to the current versions of its tools. */
export function termsOf(
  data: PlanData,
  { grant, links }: LiveChain,
  authority: Authority,
  now: number,
): PlanTerms {
  assertMatchable(data, authority.catalog);
  const salt = newSalt();
  const tools = data.tools.map((name) => plannedTool(name, { ...data, salt }, authority));
  assertCanHold(
    data.when,
    data.tools.flatMap((name) => authority.catalog.tool(name)?.definition ?? []),
  );
  const { resources, limits, grounded, when, expiresIn, reason, evidence } = data;
  const { principal, actor, task, purpose } = grant;
  const wanted = expiresIn === undefined ? Infinity : now + toMilliseconds(expiresIn);
  return {
    principal,
    actor,
    grant: grant.id,
    task,
    purpose,
    resources,
    limits,
    chain: links.map((link) => ({ id: link.grant.id, actor: link.grant.actor })),
    tools,
    grounded,
    when,
    salt,
    validUntil: toTime(Math.min(wanted, Date.parse(grant.expiresAt))),
    unverified: (reason ?? evidence) === undefined ? undefined : { reason, evidence },
  };
}
