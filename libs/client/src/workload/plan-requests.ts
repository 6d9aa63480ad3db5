import { setTimeout } from 'node:timers/promises';
import type { z } from 'zod';
import { PlanProgress, SECOND, type PlanData } from '#contracts';
import { withSignature } from '../transport/http.js';
import type { Signing } from './signing.js';

export type Plan = z.input<typeof PlanData>;

const LONGEST_PAUSE = 2 * SECOND;

/** A workload's plans. */
export class PlanRequests {
  constructor(private readonly workload: Signing) {}

  /** @param id the request id. With that of an earlier proposal, it gives that plan as it is now */
  propose(plan: Plan, id?: string, signal?: AbortSignal): Promise<PlanProgress> {
    const request = this.workload.sign('writ.plan.v1', plan, id);
    return this.workload.http.call(PlanProgress, { ...withSignature('/v1/plans', request), signal });
  }

  /** Proposes the plan, and resolves once it is no longer pending, whatever the answer. */
  async settle(
    plan: Plan,
    {
      id,
      signal,
      onPending,
    }: { id?: string; signal?: AbortSignal; onPending?: (plan: PlanProgress) => unknown } = {},
  ): Promise<PlanProgress> {
    let progress = await this.propose(plan, id, signal);
    if (progress.status === 'pending') await onPending?.(progress);
    for (let pause = 25; progress.status === 'pending'; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      await setTimeout(pause, undefined, { signal });
      progress = await this.propose(plan, progress.requestId, signal);
    }
    return progress;
  }
}
