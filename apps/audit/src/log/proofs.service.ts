import { Injectable } from '@nestjs/common';
import { InvalidInput, type ConsistencyProof, type InclusionProof, type Signed } from '#contracts';
import { consistencySpans, inclusionSpans } from '#crypto';
import { Database } from '#database';
import { found } from '#service';
import { RecordRow } from '../records/record.entity.js';
import { BrokenLog, MerkleLog, nameOf, type LogId } from './merkle-log.js';
import { leavesIn } from './runs.js';

@Injectable()
export class ProofsService {
  constructor(
    private readonly database: Database,
    private readonly log: MerkleLog,
  ) {}

  async checkpoint(id: LogId): Promise<Signed> {
    return (await this.log.head(this.database, id)).signed;
  }

  /** For the record's latest outcome. The head is read last, so it always covers the leaf. */
  async inclusion(tenant: string, intentId: string): Promise<InclusionProof> {
    const { manager } = this.database;
    const id = { tenant, log: 'records' } as const;
    const record = await manager.findOne(RecordRow, {
      where: { tenant, id: intentId },
      order: { sequence: 'DESC' },
    });
    const { leaf: index } = found(record, 'ended record');
    const [leaf] = await leavesIn(this.database, nameOf(id), [index, index + 1]);
    const { treeSize, root, checkpoint } = await this.#head(id);
    if (!leaf || index >= treeSize) throw new BrokenLog(id);

    const path = await this.log.hashes(this.database, id, inclusionSpans(index, [0, treeSize]));
    return { leaf: Buffer.from(leaf.payload).toString('base64'), index, treeSize, path, root, checkpoint };
  }

  async consistency(id: LogId, from: number): Promise<ConsistencyProof> {
    const { treeSize, root, checkpoint } = await this.#head(id);
    if (from > treeSize) throw new InvalidInput(`from: the log has only ${treeSize} leaves`);
    const path = await this.log.hashes(this.database, id, consistencySpans(from, [0, treeSize]));
    return { from, treeSize, path, root, checkpoint };
  }

  async #head(id: LogId): Promise<Pick<ConsistencyProof, 'treeSize' | 'root' | 'checkpoint'>> {
    const { checkpoint, signed } = await this.log.head(this.database, id);
    return { treeSize: checkpoint.treeSize, root: checkpoint.root, checkpoint: signed };
  }
}
