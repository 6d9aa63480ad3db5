import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Dossier, Reason, State } from '#contracts';
import type { VerifiedMessage } from '#dossier';
import type { RowBudget } from '../budgets/budgets.js';

/** Written before a request leaves, and cleared only by proof. So a worker that vanishes leaves doubt behind. */
export interface Doubt {
  reason: Reason;
  /** When the first request may have left, which is when its idempotency key began to age. */
  since: number;
  /** How many times dispatch has tried to settle it. */
  round: number;
  lookedUp: boolean;
  /**
   * What the downstream last answered, scrubbed and redacted, and the tool's `result.rows`. The result is JSON text,
   * because PostgreSQL can read no field of a document that has a NUL in one of its strings.
   */
  answer?: { resultJson: string; rowsAt: string | undefined };
  /** The downstream took the request with a 2xx, so it is looked up but never sent again. */
  isTaken?: boolean | undefined;
}

/** An intent that has reached dispatch. It is parked here whenever it must wait. */
@Entity('intents')
export class IntentRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  /** Tenant and connector. Each lane has its own slots, so none can delay another. */
  @Column('text') lane!: string;
  @Column('text') state!: State;
  /** Dropped once nothing more can be added to it. */
  @Column('json', { nullable: true }) dossier!: Dossier | null;
  @Column('text', { nullable: true }) sealed!: string | null;
  @Column('boolean', { name: 'awaits_issuance' }) awaitsIssuance!: boolean;
  @Column('integer') attempts!: number;
  @Column('json', { nullable: true }) doubt!: Doubt | null;
  /** What its result will be charged to. A lookup can find one after the grant has gone, so they are kept here. */
  @Column('json', { name: 'row_budgets' }) rowBudgets!: RowBudget[];
  /** Rises with each claim. A worker whose turn has passed may change nothing, unless it has proof of success. */
  @Column('integer') turn!: number;
  /** When a worker may next claim it. Null once it has ended. */
  @Column('timestamptz', { name: 'due_at', nullable: true }) dueAt!: Date | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}

export const rowFor = ({ dossier, sealed }: VerifiedMessage, now: Date): IntentRow => ({
  id: dossier.intentId,
  tenant: dossier.decision.tenant,
  lane: `${dossier.decision.tenant}/${dossier.effect.connector}`,
  state: dossier.approval ? 'approved' : 'policy_checked',
  dossier: dossier.toJSON(),
  sealed: sealed ?? null,
  awaitsIssuance: false,
  attempts: 0,
  doubt: null,
  rowBudgets: [],
  turn: 0,
  dueAt: now,
  createdAt: now,
});
