import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AuditRecord, Json } from '#contracts';

abstract class Filed {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('timestamptz', { name: 'decided_at' }) decidedAt!: Date;
  /** Where the authority log stood at policy's decision. */
  @Column('float8') position!: number;
  /** A search term for each filter that finds it. See `termsOf`. */
  @Column('text', { array: true }) terms!: string[];
  @Column('json') body!: AuditRecord;
}

/** The record of an intent that is under way. It is made again whenever a document is added. */
@Entity('drafts')
export class DraftRow extends Filed {
  @Column('json') documents!: { kind: string; digest: string }[];
  @Column('timestamptz', { name: 'keep_until' }) keepUntil!: Date;
  /** Where the authority log stood at its latest decision. Sealing waits for audit's history to reach this. */
  @Column('float8', { name: 'last_position' }) lastPosition!: number;
  /** It has ended, and all its documents are there. */
  @Column('boolean') ready!: boolean;
}

/** A sealed record: redacted, with a leaf of its own, and never changed. A later outcome adds another. */
@Entity('records', { schema: 'ledger' })
export class RecordRow extends Filed {
  @PrimaryColumn('integer') sequence!: number;
  /** The digest of the document that holds what redaction took. */
  @Column('text') details!: string;
  @Column('float8') leaf!: number;
}

/** A view of the sealed records and the drafts. A draft has sequence 0, and its values are still in its body. */
@Entity('revisions')
export class RevisionRow extends Filed {
  @PrimaryColumn('integer') sequence!: number;
  @Column('text', { nullable: true }) details!: string | null;
}

/** The columns that searches find a record by. Its leaf holds their digest, so they cannot be changed to hide it. */
export const filingOfRecord = ({
  id,
  sequence,
  decidedAt,
  position,
  terms,
}: Omit<RecordRow, 'leaf'>): Json => ({
  id,
  sequence,
  position,
  terms,
  decidedAt: decidedAt.toISOString(),
});
