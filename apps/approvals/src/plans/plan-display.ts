import { visible, type Exposure, type Money, type PlanDisplay, type PlanTerms } from '#contracts';
import { shownExposure } from '#domain';
import { consequenceOf, counted, shownClaims } from '../requests/display.js';
import { highest } from './plan-terms.js';

const inWords = ({ currency, amount }: Money): string => `${currency} ${amount}`;

function moneyLimits({ each, spend }: PlanTerms['limits']): string[] {
  if (!each && !spend) return ['NO LIMIT on the amount of money'];
  if (spend?.length === 0) return ['No money'];
  return [
    ...(each ? [`At most ${inWords(each)} a call`] : []),
    ...(spend ? [`At most ${spend.map(inWords).join(' and ')} in all`] : []),
  ];
}

/** Made from the terms and the task's exposure. No word of it is the agent's, except resources, sources and what is `unverified`. */
export function planDisplayOf(terms: PlanTerms, exposure: Exposure): PlanDisplay {
  const { actor, principal, tools, limits, unverified } = terms;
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
      ...(tools.some(({ movesMoney }) => movesMoney) ? moneyLimits(limits) : []),
      `Until ${terms.validUntil}`,
    ],
    risk: highest(tools.map(({ risk }) => risk)),
    consequence:
      'Any agent of this task can then make these calls without asking you, with arguments of its own choosing, even after it has met untrusted content.',
    exposure: shownExposure(exposure),
    unverified: unverified && shownClaims(unverified),
  };
}
