import {
  LIMITS,
  reason,
  toMilliseconds,
  type Obligations,
  type ObservedRule,
  type Reason,
  type Requirement,
  type Rule,
} from '#contracts';
import { strictest } from '../obligations/obligations.js';
import type { CatalogRule } from '../bundle/catalog.js';
import type { Budget } from '../steps/budget.js';
import { sharedBudget, TOO_COSTLY_TOGETHER, type Facts } from './conditions.js';
import { deny, type Ruling } from './ruling.js';

export interface RuleResults {
  denial?: Ruling;
  requirements: Requirement[];
  obligations: Obligations;
  /** The first rule that sends the call to the sandbox. */
  sandboxedBy?: string;
}

const requirementOf = ({ id, message, approval }: Rule): Requirement => ({
  rule: id,
  message: message ?? `The rule ${id} asks for approval.`,
  role: approval?.role,
  count: approval?.count ?? 1,
  stepUp: approval?.stepUp ?? false,
  ...(approval?.passkey && { passkey: true }),
  wait: approval?.expiresIn === undefined ? LIMITS.defaultApprovalWait : toMilliseconds(approval.expiresIn),
});

/** A rule whose condition holds for a call or, with a `fault`, cannot be evaluated. */
export interface Match {
  rule: Rule;
  fault?: string;
}

/** Observed rules have a budget of their own, since they must change nothing. */
export function matchRules(rules: CatalogRule[], facts: () => Facts, enforced: Budget): Match[] {
  const observed = sharedBudget();
  const matches: Match[] = [];
  let known: Facts | undefined;
  for (const each of rules) {
    const rule = each.definition;
    const budget = rule.mode === 'observe' ? observed : enforced;
    const holds = budget.left > 0 ? each.condition((known ??= facts()), budget) : TOO_COSTLY_TOGETHER;
    if (holds !== false) matches.push(holds === true ? { rule } : { rule, fault: holds.fault });
  }
  return matches;
}

const whyDenied = ({ rule: { id, message = '' }, fault }: Match): Reason =>
  fault === undefined
    ? reason('denied_by_rule', `The rule ${id} denies this call. ${message}`.trim())
    : reason('policy_error', `The rule ${id} cannot be evaluated: ${fault}. Tell a policy administrator.`);

/** Deny wins. A rule that cannot be evaluated denies too, whatever it would have done. */
export function applyRules(matches: Match[]): RuleResults {
  const results: RuleResults = { requirements: [], obligations: {} };
  for (const match of matches) {
    const { rule, fault } = match;
    if (fault !== undefined) {
      results.denial ??= deny(whyDenied(match), 'rule', rule.id);
    } else if (rule.then === 'deny') {
      return { ...results, denial: deny(whyDenied(match), 'rule', rule.id) };
    } else if (rule.obligations) {
      results.obligations = strictest([results.obligations, rule.obligations]);
      if (rule.obligations.sandbox) results.sandboxedBy ??= rule.id;
    } else {
      results.requirements.push(requirementOf(rule));
    }
  }
  return results;
}

/** What the record says of a rule with `mode: observe`. */
export function noteOf(match: Match): ObservedRule {
  const { rule, fault } = match;
  if (fault !== undefined || rule.then === 'deny')
    return { rule: rule.id, would: 'deny', message: whyDenied(match).message };
  const message = rule.obligations
    ? `The rule ${rule.id} obliges ${JSON.stringify(rule.obligations)}.`
    : requirementOf(rule).message;
  return { rule: rule.id, would: rule.then, message };
}
