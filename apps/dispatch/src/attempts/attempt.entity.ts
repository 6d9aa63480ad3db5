import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';

/** One sending of an effect. It is committed before the first byte leaves. */
@Entity('attempts')
export class AttemptRow {
  @PrimaryColumn('uuid', { name: 'intent_id' }) intentId!: string;
  @PrimaryColumn('integer') number!: number;
  /** On the first attempt only, and unique: this is what spends an approval. */
  @Column('uuid', { name: 'approval_id', nullable: true }) approvalId!: string | null;
  @Column('text') tenant!: string;
  @Column('text', { name: 'request_id' }) requestId!: string;
  @Column('text') tool!: string;
  /** Identifies the same call in another intent. It is kept only while the attempt is open. */
  @Column('text', { nullable: true }) call!: string | null;
  /** Everything whose revocation concerns it, as `{kind}:{id}`. */
  @Column('text', { name: 'depends_on', array: true }) dependsOn!: string[];
  /** Where the authority log stood when it was revalidated. */
  @Column('float8') position!: number;
  @Column('timestamptz', { name: 'started_at' }) startedAt!: Date;
  /** Infinity for as long as its request may still reach the downstream. */
  @Column('timestamptz', { name: 'ended_at' }) endedAt!: Date | 'infinity';
}

export function attemptFor(
  {
    dossier,
    callDigest,
    position,
    dependsOn,
  }: { dossier: VerifiedDossier; callDigest: string } & Pick<AttemptRow, 'position' | 'dependsOn'>,
  number: number,
  now: number,
): AttemptRow {
  const { intentId, decision, effect, approval } = dossier;
  return {
    intentId,
    number,
    approvalId: (number === 1 && approval?.id) || null,
    tenant: decision.tenant,
    requestId: decision.requestId,
    tool: effect.tool,
    call: callDigest,
    dependsOn,
    position,
    startedAt: new Date(now),
    endedAt: 'infinity',
  };
}

export function closeAttempts(tx: Transaction, intentIds: string[]): void {
  if (intentIds.length === 0) return;
  tx.send(
    `UPDATE dispatch.attempts SET ended_at = clock_timestamp(), call = NULL
     WHERE intent_id = ANY($1) AND ended_at = 'infinity'`,
    [intentIds],
  );
}
