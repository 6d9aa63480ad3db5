import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { ApprovalStatus, Dossier, Vote } from '#contracts';

/** An approval request. An intent has at most one. */
@Entity('requests')
export class RequestRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid', { name: 'intent_id' }) intentId!: string;
  @Column('text') tenant!: string;
  @Column('text') principal!: string;
  @Column('text') status!: ApprovalStatus;
  /** `principal:{id}` and `role:{name}`. It narrows an inbox's search, and grants nothing. */
  @Column('text', { array: true }) addressees!: string[];
  /** The id of its group. */
  @Column('text') similarity!: string;
  /** As it was when a person was asked. */
  @Column('json') dossier!: Dossier;
  @Column('json') votes!: Vote[];
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('timestamptz', { name: 'expires_at' }) expiresAt!: Date;
  /** When the sweeper must look at it: its own expiry or its grant's, whichever is first. */
  @Column('timestamptz', { name: 'review_at' }) reviewAt!: Date;
}
