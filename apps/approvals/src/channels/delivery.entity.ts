import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A channel's message that its recipient has not yet taken. */
@Entity('deliveries')
export class DeliveryRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('text') channel!: string;
  @Column('json') message!: object;
  @Column('integer') tries!: number;
  @Column('timestamptz', { name: 'due_at' }) dueAt!: Date;
  /** When Writ gives up on it. */
  @Column('timestamptz', { name: 'expires_at' }) expiresAt!: Date;
}
