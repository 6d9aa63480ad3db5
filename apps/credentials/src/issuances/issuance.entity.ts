import { Column, Entity, PrimaryColumn } from 'typeorm';

/** An issuance for which Writ signed tokens or raised an alert. A redelivery makes no second one of these. The credential is not kept. */
@Entity('issuances')
export class IssuanceRow {
  @PrimaryColumn('uuid', { name: 'intent_id' }) intentId!: string;
  @PrimaryColumn('integer') number!: number;
  @Column('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('text') connector!: string;
  /** The digests of the tokens that Writ signed for it. */
  @Column('json') tokens!: string[];
  @Column('timestamptz', { name: 'issued_at' }) issuedAt!: Date;
}
