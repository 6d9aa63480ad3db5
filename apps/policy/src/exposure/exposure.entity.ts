import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Exposure } from '#contracts';

/**
 * One addition to a task's exposure. Marks are only ever inserted, so replicas need no lock and none can undo
 * another's.
 */
@Entity('exposures')
export class ExposureRow {
  @PrimaryColumn('uuid') task!: string;
  @PrimaryColumn('text') digest!: string;
  @Column('json') exposure!: Exposure;
  @Column('timestamptz', { name: 'marked_at' }) markedAt!: Date;
  /** Whether it has been put on the topic `exposed`. */
  @Column('boolean') announced!: boolean;
}
