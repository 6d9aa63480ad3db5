import { Column, Entity, PrimaryColumn } from 'typeorm';
import { z } from 'zod';
import { parseOwnJson, Uuid } from '#contracts';
import type { Transaction } from '#database';
import type { DraftRow } from '../records/record.entity.js';
import type { TrailRow } from '../trail/trail.entity.js';
import { keepFor, retentionsOf } from './keep.js';

/** An ended intent or a closed plan whose values are yet to be erased. */
@Entity('expiries')
export class ExpiryRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('text') kind!: 'intent' | 'plan';
  @Column('text', { nullable: true }) principal!: string | null;
  /** Retention counts from here. */
  @Column('timestamptz') since!: Date;
  /** The end of the retention that it was written under. */
  @Column('timestamptz', { name: 'keep_until' }) keepUntil!: Date;
  /** When to try erasing it. Later than `keepUntil` once a longer retention has postponed that. */
  @Column('timestamptz', { name: 'due_at' }) dueAt!: Date;
}

/** An unknown outcome keeps its arguments, because whoever reconciles it needs them. */
export async function scheduleErasureOfRecords(tx: Transaction, drafts: DraftRow[]): Promise<void> {
  const rows = drafts
    .filter(({ body }) => body.outcome?.status !== 'unknown')
    .map(({ id, tenant, body: { principal }, decidedAt: since, keepUntil }): ExpiryRow => ({
      id,
      tenant,
      kind: 'intent',
      principal,
      since,
      keepUntil,
      dueAt: keepUntil,
    }));
  await tx.writeAll(ExpiryRow, rows, 'keep');
}

const ClosedPlan = z.object({ id: Uuid, after: z.object({ terms: z.object({ principal: z.string() }) }) });

/** Approvals holds the agent's words in a plan. Audit hears from the trail when one closes. */
export async function scheduleErasureOfPlans(
  tx: Transaction,
  changes: Omit<TrailRow, 'leaf'>[],
): Promise<void> {
  const plans = changes.flatMap(({ kind, tenant, at, payload }) => {
    const plan = kind === 'plan' ? ClosedPlan.safeParse(parseOwnJson(payload)).data : undefined;
    return plan ? { id: plan.id, tenant, principal: plan.after.terms.principal, since: at } : [];
  });
  if (plans.length === 0) return;
  const retentionOf = await retentionsOf(
    tx,
    plans.map(({ tenant }) => tenant),
  );
  const rows = plans.map((plan): ExpiryRow => {
    const keepUntil = new Date(plan.since.getTime() + keepFor(retentionOf(plan.tenant), {}));
    return { ...plan, kind: 'plan', keepUntil, dueAt: keepUntil };
  });
  await tx.writeAll(ExpiryRow, rows, 'keep');
}
