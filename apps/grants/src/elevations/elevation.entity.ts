import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AccessAnswer, ElevationItem, ElevationRequest, Revocation } from '#contracts';

@Entity('elevations')
export class ElevationRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('text') agent!: string;
  /** The agent's epoch when this was requested. Stopping the agent raises it, which ends the elevation. */
  @Column('integer') epoch!: number;
  @Column('text', { name: 'requested_by' }) requestedBy!: string;
  /** The agent's owner, who may see and end it too. */
  @Column('text') owner!: string;
  /** Never `expired`: `EXPIRY` derives that from `expiresAt`. */
  @Column('text') status!: Exclude<ElevationItem['status'], 'expired'>;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('timestamptz', { name: 'expires_at' }) expiresAt!: Date;
  @Column('json') request!: ElevationRequest;
  @Column('json', { nullable: true }) answer!: AccessAnswer | null;
  @Column('json', { nullable: true }) revocation!: Revocation | null;
}
