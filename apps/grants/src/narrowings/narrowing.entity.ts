import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A narrowing that was carried out. It is kept so that a repeat of the request is recognised. */
@Entity('narrowings')
export class NarrowingRow {
  @PrimaryColumn('uuid', { name: 'grant_id' }) grant!: string;
  @PrimaryColumn('text', { name: 'request_id' }) requestId!: string;
  @Column('text', { name: 'request_digest' }) requestDigest!: string;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
