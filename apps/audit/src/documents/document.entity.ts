import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A pack of one intent's documents: see `packs.ts`. Earlier releases stored a row for each document. */
@Entity('documents', { schema: 'ledger' })
export class DocumentRow {
  @PrimaryColumn('uuid', { name: 'intent_id' }) intentId!: string;
  /** Of a pack, as much of its first document's as tells it from the intent's other packs. */
  @PrimaryColumn('text') digest!: string;
  @Column('text') tenant!: string;
  /** Of a pack, `values` or `lasting`. */
  @Column('text') kind!: string;
  @Column('text') payload!: string;
  @Column('text') signature!: string;
  /**
   * Only on one that holds argument values. The database lets the row be deleted after this time, and a row without
   * it never.
   */
  @Column('timestamptz', { name: 'keep_until', nullable: true }) keepUntil!: Date | null;
}
