import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Dossier, Signed, State as PublicState } from '#contracts';
import type { VerifiedMessage } from '#dossier';
import type { RowBudget } from '../budgets/budgets.js';
import { isOpen, type Doubt, type State } from '../state/state.js';

/** An intent that has reached dispatch, as it is stored. Read its state with `stateOf`, and not from the columns. */
@Entity('intents')
export class IntentRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  /** Tenant and connector. Each lane has its own slots, so none can delay another. */
  @Column('text') lane!: string;
  @Column('text') state!: PublicState;
  /** As it arrived. It is dropped once nothing more can be added to it. */
  @Column('json', { nullable: true }) dossier!: Dossier | null;
  /** The documents since, which are kept apart so that the dossier is written only once. */
  @Column('json', { nullable: true }) additions!: Signed[] | null;
  /** About how many bytes the dossier has. */
  @Column('integer') size!: number;
  /** The credential, encrypted to dispatch's key. */
  @Column('text', { name: 'sealed', nullable: true }) ciphertext!: string | null;
  @Column('boolean', { name: 'awaits_issuance' }) awaitsIssuance!: boolean;
  @Column('uuid', { name: 'rejected_issuance', nullable: true }) rejectedIssuance!: string | null;
  @Column('integer') attempts!: number;
  @Column('json', { nullable: true }) doubt!: Doubt | null;
  /** What its result will be charged to. A lookup can find one after the grant has gone, so they are kept here. */
  @Column('json', { name: 'row_budgets' }) rowBudgets!: RowBudget[];
  @Column('integer', { name: 'turn' }) fencingToken!: number;
  @Column('timestamptz', { name: 'due_at', nullable: true }) dueAt!: Date | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}

/** In place of a dossier that is stored, and that is neither read nor written. */
export const UNREAD = 'unread';

export interface Row extends Omit<IntentRow, 'dossier'> {
  dossier: IntentRow['dossier'] | typeof UNREAD;
}

export interface StoredDossier extends Pick<IntentRow, 'additions'> {
  dossier: Dossier;
}

export const wholeDossier = ({ dossier, additions }: StoredDossier): Dossier => ({
  ...dossier,
  documents: [...dossier.documents, ...(additions ?? [])],
});

export const rowFor = ({ dossier, sealed }: VerifiedMessage, now: Date): IntentRow => ({
  id: dossier.intentId,
  tenant: dossier.decision.tenant,
  lane: `${dossier.decision.tenant}/${dossier.effect.connector}`,
  state: dossier.approval ? 'approved' : 'policy_checked',
  dossier: dossier.toJSON(),
  additions: null,
  size: dossier.size,
  ciphertext: sealed ?? null,
  awaitsIssuance: false,
  rejectedIssuance: null,
  attempts: 0,
  doubt: null,
  rowBudgets: [],
  fencingToken: 0,
  dueAt: now,
  createdAt: now,
});

export function stateOf(row: Row): State {
  const { state: status, attempts, fencingToken, doubt } = row;
  if (status === 'unknown') return { phase: 'unknown', attempts, fencingToken };
  if (status === 'succeeded' || status === 'failed' || status === 'denied')
    return { phase: row.dossier ? 'reconciled' : 'ended', status, attempts, fencingToken };

  const credential = row.awaitsIssuance ? 'awaited' : { ciphertext: row.ciphertext };
  const rejectedIssuance = row.rejectedIssuance ?? undefined;
  const open = { attempts, fencingToken, credential, rejectedIssuance, dueAt: Number(row.dueAt) } as const;
  return doubt ? { ...open, phase: 'in doubt', doubt } : { ...open, phase: 'unsent' };
}

/** The row in another state. One that has ended keeps no credential, and no doubt, which may hold an answer. */
export function rowIn(state: State, row: Row): Row {
  const open = isOpen(state) ? state : undefined;
  return {
    ...row,
    state: publicStateOf(state) ?? row.state,
    dossier: state.phase === 'ended' ? null : row.dossier,
    additions: state.phase === 'ended' ? null : row.additions,
    ciphertext: typeof open?.credential === 'object' ? open.credential.ciphertext : null,
    awaitsIssuance: open?.credential === 'awaited',
    rejectedIssuance: open?.rejectedIssuance ?? null,
    attempts: state.attempts,
    doubt: state.phase === 'in doubt' ? state.doubt : null,
    fencingToken: state.fencingToken,
    dueAt: open ? new Date(open.dueAt) : null,
  };
}

/** Undefined until the first attempt, while the state that the intent arrived in still holds. */
function publicStateOf(state: State): PublicState | undefined {
  if (state.phase === 'unsent') return state.attempts > 0 ? 'revalidated' : undefined;
  if (state.phase === 'in doubt') return 'dispatching';
  return state.phase === 'unknown' ? 'unknown' : state.status;
}
