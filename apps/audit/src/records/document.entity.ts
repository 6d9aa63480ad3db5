import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Document, Summary } from '#contracts';

/**
 * The evidence: a document, its summary or the workload's intent, exactly as it was signed, or a sealed record's
 * details.
 */
@Entity('documents', { schema: 'ledger' })
export class DocumentRow {
  @PrimaryColumn('uuid', { name: 'intent_id' }) intentId!: string;
  @PrimaryColumn('text') digest!: string;
  @Column('text') tenant!: string;
  @Column('text') kind!: Document['kind'] | Summary['kind'] | 'intent' | 'details';
  @Column('text') payload!: string;
  @Column('text') signature!: string;
  /**
   * Only on one that holds argument values. The database lets the row be deleted after this time, and a row without
   * it never.
   */
  @Column('timestamptz', { name: 'keep_until', nullable: true }) keepUntil!: Date | null;
}
