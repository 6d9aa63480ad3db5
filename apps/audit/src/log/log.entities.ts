import { Column, Entity, PrimaryColumn } from 'typeorm';

// `log` is `{tenant}/{name}`. The primary keys are what makes a fork impossible.

/**
 * Leaves that were appended together, from the index `first` on. They share signatures, digests and names with each
 * other and with their documents, so as one value they compress to a third.
 */
@Entity('runs', { schema: 'ledger' })
export class RunRow {
  @PrimaryColumn('text') log!: string;
  @PrimaryColumn('float8') first!: number;
  @Column('integer') size!: number;
  /** JSON: see `runs.ts`. */
  @Column('text') entries!: string;
}

/** Earlier releases stored a row for each leaf. */
@Entity('leaves', { schema: 'ledger' })
export class LeafRow {
  @PrimaryColumn('text') log!: string;
  @PrimaryColumn('float8') index!: number;
  @Column('text') payload!: string;
  @Column('text') signature!: string;
}

/** The hash of a perfect subtree, in base64. */
@Entity('nodes', { schema: 'ledger' })
export class NodeRow {
  @PrimaryColumn('text') log!: string;
  @PrimaryColumn('integer') level!: number;
  @PrimaryColumn('float8') index!: number;
  @Column('text') hash!: string;
}

@Entity('checkpoints', { schema: 'ledger' })
export class CheckpointRow {
  @PrimaryColumn('text') log!: string;
  @PrimaryColumn('float8') size!: number;
  @Column('text') payload!: string;
  @Column('text') signature!: string;
}
