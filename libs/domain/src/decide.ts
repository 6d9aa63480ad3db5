import { reason, type Effect } from '#contracts';
import { UNEXPOSED } from './approval/exposure.js';
import { requirementsFor } from './approval/floor.js';
import { actingChainOf, isReason, type Chain } from './authority/chain.js';
import { chargesFor, overLimit } from './authority/charges.js';
import { outsideAuthority } from './authority/intersection.js';
import { mixedDuties } from './authority/separations.js';
import type { CatalogTool } from './bundle/catalog.js';
import { currentTool } from './bundle/tools.js';
import { recipientFault } from './effect/recipients.js';
import { strictest } from './obligations/obligations.js';
import { sharedBudget, type Facts } from './rules/conditions.js';
import { factsOf } from './rules/facts.js';
import {
  isStillAsked,
  objectionsOf,
  obligationsAmong,
  observedUntil,
  withoutDenials,
} from './rules/observe.js';
import { riskOf, type RiskAssessment } from './rules/risk.js';
import { applyRules, matchRules, noteOf, type Match } from './rules/rules.js';
import { deny, type Ruling } from './rules/ruling.js';
import { denyUnsandboxed, withSandboxNotice } from './rules/sandbox.js';
import type { DirectSituation, Situation } from './situation.js';

/**
 * The whole decision. Policy makes it first, and dispatch makes it again just before it sends.
 * A user who acts directly takes the same steps, with a chain that has no links.
 */
export function decide(effect: Effect, situation: Situation | DirectSituation): Ruling {
  const { authority, now } = situation;
  const chain = actingChainOf(situation);
  if (isReason(chain)) return deny(chain, 'standing');

  const tool = currentTool(effect, authority);
  if (isReason(tool)) return deny(tool, 'tool', effect.tool);

  const outside = outsideAuthority(effect, tool, chain, now) ?? mixedDuties(effect, chain, authority);
  if (outside) return outside;

  const exposure = situation.grant ? situation.exposure : UNEXPOSED;
  const misaddressed = recipientFault(effect, tool.definition, authority, exposure, now);
  if (misaddressed) return deny(misaddressed, 'recipients');

  let known: Facts | undefined;
  const facts = () => (known ??= factsOf(effect, chain, situation));
  const budget = sharedBudget();
  const risk = riskOf(tool, facts, budget);
  if (isReason(risk)) return deny(risk, 'risk', effect.tool);

  const rules = authority.catalog.rulesFor(effect.tool);
  const all = matchRules(rules, () => ({ ...facts(), risk: risk.level }), budget);
  const matches = all.filter(({ rule }) => rule.mode !== 'observe');
  const call = { effect, tool, chain, risk, situation };
  const until = observedUntil(chain, authority.catalog.bundle, now);
  const ruling = until === undefined ? enforce(call, matches) : observe(call, matches, until);

  const observedRules = all.filter(({ rule }) => rule.mode === 'observe').map(noteOf);
  return observedRules.length > 0 ? { ...ruling, observedRules } : ruling;
}

/** A call that is within authority. */
interface Call {
  effect: Effect;
  tool: CatalogTool;
  chain: Chain;
  risk: RiskAssessment;
  situation: Situation | DirectSituation;
}

/** What these rules, the budgets and the floor make of the call. */
function enforce({ effect, tool, chain, risk, situation }: Call, matches: Match[]): Ruling {
  const rules = applyRules(matches);
  if (rules.denial) return rules.denial;
  if (rules.sandboxedBy !== undefined && !effect.sandbox) return denyUnsandboxed(rules.sandboxedBy, tool);
  // An effect for the sandbox stays one, even if its rule has been lifted since.
  const obligations = strictest([rules.obligations, { sandbox: effect.sandbox }]);

  // Only dispatch knows what is spent. A call that would not fit even an unused budget is denied before anyone is asked.
  const charges = chargesFor(effect, chain, situation.authority.catalog);
  const excess = overLimit(charges, () => 0n);
  if (excess) return excess;

  const asked = requirementsFor(effect, rules.requirements, risk, chain, situation);
  return conclude(effect, { ...asked, risk: risk.level, obligations, charges });
}

/** Lets the call go on if only a rule or the floor would stop it, and notes what enforcing would have done. */
function observe(call: Call, matches: Match[], until: string): Ruling {
  const unruled = enforce(call, obligationsAmong(matches));
  if (unruled.verdict === 'deny') return unruled;

  const { verdict, reason: why, decidedBy, requirements } = enforce(call, matches);
  const observed = { until, verdict, reason: why, decidedBy, requirements };
  if (!isStillAsked(call.effect, call.risk, unruled.requirements))
    return conclude(call.effect, {
      ...unruled,
      requirements: [],
      decidedBy: { layer: 'intersection' },
      observed,
    });

  const asked = enforce(call, withoutDenials(matches));
  const objections = objectionsOf(matches, asked.requirements);
  return conclude(call.effect, { ...asked, requirements: [...objections, ...asked.requirements], observed });
}

function conclude(effect: Effect, terms: Omit<Ruling, 'verdict' | 'reason'>): Ruling {
  const why = terms.requirements.map(({ message }) => message).join(' ');
  return terms.requirements.length === 0
    ? {
        ...terms,
        verdict: 'allow',
        reason: withSandboxNotice(effect, reason('allowed', 'The call is within authority.')),
      }
    : {
        ...terms,
        verdict: 'require_approval',
        reason: withSandboxNotice(effect, reason('approval_required', why)),
      };
}
