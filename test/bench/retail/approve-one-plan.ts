import { approveEachCall } from './approve-each-call.js';
import type { Call } from './data.js';
import type { ApprovalMode } from './replay.js';

function resourceOf({ tool, arguments: { order_id, user_id } }: Call): string {
  if (typeof order_id === 'string') return `order:${order_id}`;
  return typeof user_id === 'string' ? `user:${user_id}` : `tool:${tool}`;
}

/** The agent proposes the narrowest plan that holds the calls which need approval, and the customer approves that. */
export const approveOnePlan: ApprovalMode = async (start) => {
  const { customer, task } = start;
  const calls = start.expectations.filter(({ needsApproval }) => needsApproval).map(({ call }) => call);
  if (calls.length > 0) {
    const { id } = await task.workload.plans.propose({
      tools: [...new Set(calls.map(({ tool }) => tool))],
      resources: [...new Set(calls.map(resourceOf))],
      limits: { calls: calls.length },
    });
    const { fingerprint } = await customer.consents.plan(id);
    await customer.consents.approvePlan(id, { fingerprint });
  }
  return approveEachCall(start);
};
