import { Problem, type Grant, type ProblemCode } from '#contracts';
import { isReason, liveChainOf, type Authority, type LiveChain } from '#domain';

/** @throws Problem with this code if the grant is dead */
export function alive(grant: Grant, authority: Authority, code: ProblemCode, name = 'The grant'): LiveChain {
  const chain = liveChainOf(grant, authority, Date.now());
  if (isReason(chain)) throw new Problem(code, `${name} is not alive (${chain.code}). ${chain.message}`);
  return chain;
}
