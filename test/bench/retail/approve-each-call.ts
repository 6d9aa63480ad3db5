import { isDeepStrictEqual } from 'node:util';
import { findApproval } from '../../../apps/demo/src/find-approval.js';
import type { ApprovalMode } from './replay.js';

/** The customer is asked about each call, and approves it if the request shows that very call. */
export const approveEachCall: ApprovalMode = ({ customer }) =>
  Promise.resolve(async (call, { intentId }) => {
    const { id, fingerprint, effect } = await findApproval(customer, intentId);
    const isSame = isDeepStrictEqual({ tool: effect.tool, arguments: effect.arguments }, call);
    await (isSame ? customer.approve(id, { fingerprint }) : customer.reject(id, { fingerprint }));
  });
