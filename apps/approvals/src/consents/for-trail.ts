import { withoutBounds, type Consent } from '#contracts';

/**
 * A consent's or a plan's terms for the trail, which is neither redacted nor erased. A limit on money is still named, so
 * that nobody takes the terms for unlimited.
 */
export function forTrail(terms: Pick<Consent, 'limits' | 'when' | 'salt'>): object {
  const { calls, each, spend } = terms.limits;
  return {
    ...withoutBounds(terms),
    limits: { calls, each: each && '[redacted]', spend: spend && '[redacted]' },
  };
}
