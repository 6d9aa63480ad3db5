import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Stop } from '#contracts';

@Entity('stops')
export class StopRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  /** The owner whose agents were stopped, for a stop by owner. They may read this row, as may an administrator. */
  @Column('text', { nullable: true }) owner!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('json') body!: Stop;
}
