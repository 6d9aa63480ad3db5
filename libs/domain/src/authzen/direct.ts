import {
  InvalidInput,
  LIMITS,
  orInvalid,
  reason,
  type Effect,
  type JsonObject,
  type Reason,
  type Requirement,
  type User,
} from '#contracts';
import type { Assessment } from '../effect/assess.js';
import type { Authority } from '../authority/authority.js';
import { bundleChargesFor, overLimit } from '../authority/charges.js';
import type { Facts } from '../rules/conditions.js';
import { deriveEffect } from '../effect/effect.js';
import { callFacts } from '../rules/facts.js';
import { uncovered } from '../authority/intersection.js';
import { riskOf, type RiskAssessment } from '../rules/risk.js';
import { applyRules } from '../rules/rules.js';
import { deny, type Ruling } from '../rules/ruling.js';
import { isReason } from '../authority/chain.js';
import { currentTool } from '../bundle/tools.js';

export { argumentsOfQuestion } from './question-arguments.js';

/** A person who acts with no agent in between. */
export interface DirectSituation {
  tenant: string;
  user: string;
  /** Their login session, if it is known. */
  session?: string | undefined;
  authority: Authority;
  now: number;
}

function standingOfUser({ user: id, session, authority }: DirectSituation): User | Reason {
  const user = authority.user(id);
  if (!user?.active)
    return reason('principal_inactive', `The user ${id} is unknown or disabled. Ask an administrator.`);
  if (user.owner !== undefined && authority.user(user.owner)?.active === false)
    return reason('principal_inactive', `The owner of ${id} is disabled. Ask an administrator.`);
  if (authority.isRevoked('session', session))
    return reason('revoked', 'The login session was revoked. Sign in again.');
  return user.risk === 'high'
    ? reason(
        'risk_signalled',
        `The identity provider reports a high risk for the user ${id}. Ask an administrator.`,
      )
    : user;
}

/** Those of an agent's requirements that no consent could answer either. */
function requirementsByRisk({ category }: Effect, { declared }: RiskAssessment, user: User): Requirement[] {
  const ask = (rule: string, what: string): Requirement[] => [
    {
      rule,
      message: `${what} needs approval with a second factor.`,
      count: 1,
      stepUp: true,
      wait: LIMITS.defaultApprovalWait,
    },
  ];
  return [
    ...(declared === 'critical' ? ask('risk:critical', 'A call of critical risk') : []),
    ...(user.risk === 'medium' && category !== 'read'
      ? ask('risk:signal', 'The identity provider reports a raised risk, so this')
      : []),
  ];
}

function decideDirect(effect: Effect, user: User, { authority, now }: DirectSituation): Ruling {
  const tool = currentTool(effect, authority);
  if (isReason(tool)) return deny(tool, 'tool', effect.tool);

  const outside = uncovered(`The user ${user.id}`, user.permissions, effect, tool);
  if (outside) return deny(outside, 'user', user.id);

  // Empty, so that a rule can ask `has(actor.id)`.
  const facts = (): Facts => ({ ...callFacts(effect, user, now), actor: new Map(), task: new Map() });
  const risk = riskOf(tool, facts);
  if (isReason(risk)) return deny(risk, 'risk', effect.tool);

  const rules = applyRules(authority.catalog.rulesFor(effect.tool), () => ({ ...facts(), risk: risk.level }));
  if (rules.denial) return rules.denial;

  const charges = bundleChargesFor(effect, [], authority.catalog);
  const excess = overLimit(charges, () => 0n);
  if (excess) return excess;

  const requirements = [...rules.requirements, ...requirementsByRisk(effect, risk, user)];
  const terms = { risk: risk.level, requirements, obligations: rules.obligations, charges };
  const [first] = requirements;
  if (!first) {
    return {
      verdict: 'allow',
      reason: reason('allowed', 'The call is within authority.'),
      decidedBy: { layer: 'intersection' },
      ...terms,
    };
  }
  return {
    verdict: 'require_approval',
    reason: reason('approval_required', requirements.map(({ message }) => message).join(' ')),
    decidedBy: { layer: rules.requirements.length > 0 ? 'rule' : 'risk', name: first.rule },
    ...terms,
  };
}

function judge(name: string, args: JsonObject, situation: DirectSituation): Assessment {
  const { tenant, authority } = situation;
  const user = standingOfUser(situation);
  if (isReason(user)) return deny(user, 'standing');

  const tool = authority.catalog.tool(name);
  if (!tool)
    return deny(
      reason('unknown_tool', `There is no tool ${name}. Check its name against the bundle.`),
      'tool',
      name,
    );

  const identity = { tenant, principal: user.id, actor: user.id, task: '', purpose: '' };
  const derived = orInvalid(() => deriveEffect(tool, args, identity, authority));
  return derived instanceof InvalidInput
    ? deny(reason('invalid_arguments', `${derived.message}. Correct the call.`), 'tool', name)
    : { ...derived, ...decideDirect(derived.effect, user, situation) };
}

/** Whether a person may make a call themselves. The floor is for agents, so it does not apply. */
export function assessDirect(tool: string, args: JsonObject, situation: DirectSituation): Assessment {
  try {
    return judge(tool, args, situation);
  } catch {
    const message = `The definition of ${tool} cannot be applied. Tell a policy administrator.`;
    return deny(reason('policy_error', message), 'tool', tool);
  }
}
