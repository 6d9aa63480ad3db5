import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { ToolSuspension } from '#contracts';

@Entity('suspensions')
export class SuspensionRow {
  @PrimaryColumn('text') tenant!: string;
  /** The tool's version. */
  @PrimaryColumn('text') id!: string;
  @Column('text') tool!: string;
  @Column('text') status!: ToolSuspension['status'];
  /** The version of its latest change in the authority log. */
  @Column('integer') version!: number;
  @Column('json') body!: Omit<ToolSuspension, 'id' | 'tool' | 'status' | 'current'>;
}
