import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Decision, Dossier, Exposure, Reason, Result, State } from '#contracts';
import { exposureByResult, UNEXPOSED, type Authority, type Charge } from '#domain';
import { resultTermsOf } from './result-terms.js';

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
  /** What the person who rejected the call wrote for the agent. */
  @Column('text', { nullable: true }) feedback!: string | null;
  @Column('json', { name: 'result_terms' }) resultTerms!: string[];
  /** The exposure that a task gains by reading the result. */
  @Column('json', { name: 'result_exposure' }) resultExposure!: Exposure;
  /** Kept once the intent is overdue, so that it can be published again at each `overdueAt`. */
  @Column('json', { nullable: true }) dossier!: Dossier | null;
  @Column('timestamptz', { name: 'overdue_at', nullable: true }) overdueAt!: Date | null;
  /** The intent's task if the call may change something, and null for a read or for a denial by policy. */
  @Column('uuid', { name: 'changes_task', nullable: true }) changesTask!: string | null;
  /** When policy heard of its first outcome from another service, by the database's clock. */
  @Column('timestamptz', { name: 'ended_at', nullable: true }) endedAt!: Date | null;
  /** Whether the MCP server has been given its outcome. */
  @Column('boolean') delivered!: boolean;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}

/** The row of an intent that has been decided, before any outcome is known. */
export function newIntentRow(
  decision: Decision,
  { requestKey, submission }: Pick<IntentRow, 'requestKey' | 'submission'>,
  charges: Charge[],
  { catalog }: Authority,
): IntentRow {
  const { tenant, integration, principal, requestId, grant, verdict, reason, effect } = decision;
  const tool = verdict !== 'deny' && effect && catalog.tool(effect.tool);
  return {
    requestKey,
    submission,
    id: decision.intentId,
    tenant,
    integration,
    principal,
    requestId,
    grant,
    reason,
    repeaters: [],
    tool: decision.tool ?? null,
    // Only approvals knows whether the consent is used up, and a person must be asked after all.
    state: verdict === 'require_approval' && !decision.hasConsent ? 'awaiting_approval' : 'policy_checked',
    sequence: 0,
    result: null,
    feedback: null,
    resultTerms: resultTermsOf(decision.obligations, charges),
    resultExposure: tool ? exposureByResult(tool.definition) : UNEXPOSED,
    dossier: null,
    overdueAt: null,
    changesTask: verdict === 'deny' || effect?.category === 'read' ? null : decision.task,
    endedAt: null,
    delivered: false,
    createdAt: new Date(decision.at),
  };
}
