import { reason, RISK_LEVELS, type Category, type Reason, type Risk } from '#contracts';
import type { CatalogTool } from '../bundle/catalog.js';
import type { Budget } from '../steps/budget.js';
import type { Facts } from './conditions.js';

export interface RiskAssessment {
  level: Risk;
  /** The highest of the tool's own levels whose condition holds. */
  declared: Risk;
}

const higher = (a: Risk, b: Risk): Risk => (RISK_LEVELS.indexOf(a) > RISK_LEVELS.indexOf(b) ? a : b);

export const riskOfCategory = (category: Category): Risk =>
  category === 'read' ? 'low' : category === 'write' ? 'medium' : 'high';

/** Arguments can raise a call's risk above its category's, and never lower it. */
export function riskOf(tool: CatalogTool, facts: () => Facts, budget: Budget): RiskAssessment | Reason {
  const { name, category } = tool.definition;
  let declared: Risk = 'low';
  for (const { definition, condition } of tool.risks) {
    const { level } = definition;
    const holds = condition(facts(), budget);
    if (typeof holds === 'object') {
      return reason(
        'policy_error',
        `The ${level} risk of ${name} cannot be evaluated: ${holds.fault}. Tell a policy administrator.`,
      );
    }
    if (holds) declared = higher(declared, level);
  }
  return { level: higher(declared, riskOfCategory(category)), declared };
}
