import { reason, type Effect, type Exposure, type Grant, type TrackRecord } from '#contracts';
import type { Authority } from './authority/authority.js';
import { chargesFor, overLimit } from './authority/charges.js';
import { factsOf } from './rules/facts.js';
import { requirementsFor } from './approval/floor.js';
import { outsideAuthority } from './authority/intersection.js';
import { recipientFault } from './effect/recipients.js';
import { riskOf } from './rules/risk.js';
import { applyRules } from './rules/rules.js';
import { deny, type Ruling } from './rules/ruling.js';
import { mixedDuties } from './authority/separations.js';
import { isReason, liveChainOf } from './authority/chain.js';
import { currentTool } from './bundle/tools.js';

/** Everything but the effect that a decision depends on. */
export interface Situation {
  grant: Grant;
  authority: Authority;
  exposure: Exposure;
  trackRecord: TrackRecord;
  /** Earlier intents that made the same call, and whose outcome is unknown. */
  unresolved?: string[] | undefined;
  now: number;
}

/** The whole decision. Policy makes it first, and dispatch makes it again just before it sends. */
export function decide(effect: Effect, situation: Situation): Ruling {
  const { grant, authority, exposure, now } = situation;
  const standing = liveChainOf(grant, authority, now);
  if (isReason(standing)) return deny(standing, 'standing');

  const tool = currentTool(effect, authority);
  if (isReason(tool)) return deny(tool, 'tool', effect.tool);

  const outside = outsideAuthority(effect, tool, standing, now) ?? mixedDuties(effect, standing, authority);
  if (outside) return outside;

  const misaddressed = recipientFault(effect, authority, exposure);
  if (misaddressed) return deny(misaddressed, 'recipients');

  const facts = () => factsOf(effect, standing, situation);
  const risk = riskOf(tool, facts);
  if (isReason(risk)) return deny(risk, 'risk', effect.tool);

  const rules = applyRules(authority.catalog.rulesFor(effect.tool), () => ({ ...facts(), risk: risk.level }));
  if (rules.denial) return rules.denial;

  // What would not fit even an untouched budget is not worth a person's time.
  const charges = chargesFor(effect, standing, authority.catalog);
  const excess = overLimit(charges, () => 0n);
  if (excess) return excess;

  const { requirements, decidedBy } = requirementsFor(effect, rules.requirements, risk, standing, situation);
  const terms = { decidedBy, risk: risk.level, requirements, obligations: rules.obligations, charges };
  const why = requirements.map(({ message }) => message).join(' ');
  return requirements.length === 0
    ? { verdict: 'allow', reason: reason('allowed', 'The call is within authority.'), ...terms }
    : { verdict: 'require_approval', reason: reason('approval_required', why), ...terms };
}
