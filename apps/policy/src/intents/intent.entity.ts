import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Decision, Dossier, Exposure, Reason, Result, State } from '#contracts';

/** A request id and its answer. */
@Entity('intents')
export class IntentRow {
  @PrimaryColumn('uuid') id!: string;
  /** The digest of tenant, integration, principal and request id. */
  @Column('text', { name: 'request_key' }) requestKey!: string;
  /** The digest of the tool and the arguments as submitted. */
  @Column('text') submission!: string;
  @Column('text') tenant!: string;
  @Column('text') integration!: string;
  @Column('text') principal!: string;
  @Column('text', { name: 'request_id' }) requestId!: string;
  @Column('uuid', { name: 'grant_id' }) grant!: string;
  /** Other grants that repeated it on the bus while it was under way, and are owed a reply too. */
  @Column('uuid', { array: true }) repeaters!: string[];
  @Column('text', { nullable: true }) tool!: string | null;
  @Column('text') state!: State;
  /** Of the latest outcome, and 0 before the first. */
  @Column('integer') sequence!: number;
  @Column('json') reason!: Reason;
  @Column('json', { nullable: true }) result!: Result | null;
  @Column('json', { name: 'result_terms' }) resultTerms!: string[];
  /** What a task meets by getting the result. */
  @Column('json', { name: 'result_exposure' }) resultExposure!: Exposure;
  /** Kept while it is cleared but has not ended, to be handed on again at `overdueAt`. */
  @Column('json', { nullable: true }) dossier!: Dossier | null;
  @Column('timestamptz', { name: 'overdue_at', nullable: true }) overdueAt!: Date | null;
  /** Its task, unless it is a read or policy denied it. */
  @Column('uuid', { name: 'changes_task', nullable: true }) changesTask!: string | null;
  /** When policy heard of its first outcome from another service, by the database's clock. */
  @Column('timestamptz', { name: 'ended_at', nullable: true }) endedAt!: Date | null;
  /** Whether the MCP server has been given its outcome. */
  @Column('boolean') delivered!: boolean;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}

export const changedTaskOf = ({ verdict, effect, task }: Decision): string | null =>
  verdict === 'deny' || effect?.category === 'read' ? null : task;
