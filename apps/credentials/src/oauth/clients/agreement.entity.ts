import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What the owner of a client secret has agreed to. */
@Entity('client_agreements')
export class AgreementRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  /** The secret's name. */
  @Column('text') name!: string;
  /** The terms, with a digest of the secret that they were given with. */
  @Column('text') encrypted!: string;
  @Column('timestamptz', { name: 'agreed_at' }) agreedAt!: Date;
}
