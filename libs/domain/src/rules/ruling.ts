import type { DecidedBy, Obligations, Reason, Requirement, Risk, Verdict } from '#contracts';
import type { Charge } from '../authority/charges.js';

export interface Ruling {
  verdict: Verdict;
  reason: Reason;
  decidedBy: DecidedBy;
  risk?: Risk | undefined;
  /** All of them must be met. */
  requirements: Requirement[];
  obligations: Obligations;
  /** What dispatch must reserve before it sends. */
  charges: Charge[];
}

export const deny = (why: Reason, layer: DecidedBy['layer'], name?: string): Ruling => ({
  verdict: 'deny',
  reason: why,
  decidedBy: { layer, name },
  requirements: [],
  obligations: {},
  charges: [],
});
