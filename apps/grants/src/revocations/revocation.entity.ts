import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { InFlight, Revocation, RevocationStatus } from '#contracts';

@Entity('revocations')
export class RevocationRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  /** The owner of what was revoked. They may read this row, as may an administrator and whoever revoked it. */
  @Column('text', { nullable: true }) owner!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('json') body!: Revocation;
  /** Its offset in the authority log. Set when its event is published. */
  @Column('float8', { nullable: true }) position!: number | null;
  /** The calls that were in flight. Null until dispatch has settled the revocation. */
  @Column('json', { name: 'in_flight', nullable: true }) inFlight!: InFlight[] | null;
}

export const newRevocationRow = (tenant: string, body: Revocation, owner?: string): RevocationRow => ({
  id: body.id,
  tenant,
  owner: owner ?? null,
  createdAt: new Date(body.at),
  body,
  position: null,
  inFlight: null,
});

export const statusOf = ({ body, position, inFlight }: RevocationRow): RevocationStatus => ({
  ...body,
  authorityPosition: position ?? undefined,
  settled: inFlight !== null,
  inFlight: inFlight ?? [],
});
