import type { PlanDisplay, PlanTerms } from '../approvals/plans.js';
import type { Money } from '../base/money.js';
import { visible } from '../base/visible.js';
import { narrowingInWords } from './shown-narrowing.js';
import { consequenceOf, counted } from './shown-effect.js';

const inWords = ({ currency, amount }: Money): string => `${currency} ${amount}`;

/** In words, with a limit that is missing. A plan that moves no money has none. */
export function moneyLimitsOf({ tools, limits: { each, spend } }: PlanTerms): string[] {
  // `movesMoney` is not signed, so it cannot hide an amount that is.
  if (!each && !spend)
    return tools.some(({ movesMoney }) => movesMoney) ? ['NO LIMIT on the amount of money'] : [];
  if (spend?.length === 0) return ['No money'];
  return [
    ...(each ? [`At most ${inWords(each)} a call`] : []),
    ...(spend ? [`At most ${spend.map(inWords).join(' and ')} in all`] : []),
  ];
}

/** The part of a plan's display that says what a yes would cover. */
export function shownPlan(terms: PlanTerms): Omit<PlanDisplay, 'risk' | 'exposure' | 'unverified'> {
  const { actor, principal, tools, limits } = terms;
  const calls = counted(limits.calls, 'call');
  const names = tools.map(({ name }) => name).join(', ');
  return {
    title: visible(`${actor} wants to make up to ${calls} of ${names} on behalf of ${principal}`),
    principal: visible(principal),
    purpose: visible(terms.purpose),
    chain: terms.chain.map((link) => ({ id: link.id, actor: visible(link.actor) })),
    tools: tools.map(({ name, category, description, consequence, destination, risk }) => ({
      name,
      category,
      risk,
      description: description === undefined ? undefined : visible(description),
      consequence: consequenceOf({ category, consequence }),
      destination: visible(destination),
    })),
    resources: terms.resources.map(visible),
    limits: [
      `At most ${calls}`,
      ...moneyLimitsOf(terms),
      ...narrowingInWords(terms),
      `Until ${terms.validUntil}`,
    ],
    consequence: `Any agent of this task can then make these calls without asking you, with arguments of its own choosing${terms.grounded || terms.when ? ' within these limits' : ''}, even after it has met untrusted content.`,
  };
}

/** What an approved plan's consent holds of its terms. */
export function termsOfPlan(
  id: string,
  {
    principal,
    task,
    grant,
    actor,
    purpose,
    chain,
    tools,
    resources,
    limits,
    grounded,
    when,
    salt,
    validUntil,
  }: PlanTerms,
) {
  return {
    id,
    kind: 'plan' as const,
    principal,
    holder: task,
    grant,
    proposer: { actor, purpose, chain: chain.map((link) => ({ id: link.id, actor: link.actor })) },
    resources,
    limits,
    grounded,
    when,
    salt,
    tools: tools.map(({ name, version }) => ({ name, version })),
    expiresAt: validUntil,
  };
}
