import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Grant } from '#contracts';

export type GrantKind = 'task' | 'delegation' | 'schedule' | 'run';

@Entity('grants')
export class GrantRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('uuid') task!: string;
  @Column('text') kind!: GrantKind;
  @Column('integer') version!: number;
  /** Set only for a delegation. A run is the root of its own task. */
  @Column('uuid', { nullable: true }) parent!: string | null;
  /** Set only for a run. */
  @Column('uuid', { nullable: true }) schedule!: string | null;
  /** The agent's owner, once they have been told that this schedule's creator is gone. */
  @Column('text', { nullable: true }) told!: string | null;
  @Column('text') principal!: string;
  @Column('text', { nullable: true }) session!: string | null;
  /** The workload's request that made it, so that sending that again makes no second grant. */
  @Column('text', { name: 'request_id', nullable: true }) requestId!: string | null;
  @Column('text', { name: 'request_digest', nullable: true }) requestDigest!: string | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('json') body!: Grant;
}

export function newGrantRow(kind: GrantKind, body: Grant): GrantRow {
  const { id, tenant, task, principal, parent = null } = body;
  return {
    id,
    tenant,
    task,
    kind,
    principal,
    body,
    version: 1,
    told: null,
    requestId: null,
    requestDigest: null,
    parent: kind === 'delegation' ? parent : null,
    schedule: kind === 'run' ? parent : null,
    session: body.authentication.session ?? null,
    createdAt: new Date(body.createdAt),
  };
}
