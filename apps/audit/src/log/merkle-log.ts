import { Injectable } from '@nestjs/common';
import {
  Checkpoint,
  InvalidInput,
  orInvalid,
  Problem,
  toTime,
  type Leaf,
  type LogName,
  type Signed,
} from '#contracts';
import {
  canonicalJson,
  joinHashes,
  Keyring,
  leafHash,
  MerkleFrontier,
  Signer,
  subtreesOf,
  type MerkleNode,
  type Span,
  type Subtree,
} from '#crypto';
import type { Transaction } from '#database';
import type { Packed } from '../documents/packs.js';
import { CheckpointRow, NodeRow, RunRow } from './log.entities.js';
import { endOfRunAt, runsOf, type Entry } from './runs.js';

export interface LogId {
  tenant: string;
  log: LogName;
}

export type LeafContent = Omit<Leaf, 'schema' | 'tenant' | 'log' | 'index' | 'previous'>;

interface Head {
  checkpoint: Checkpoint;
  signed: Signed;
}

type StoredHead = Omit<CheckpointRow, 'log'>;
type Reader = Pick<Transaction, 'query'>;

const BEYOND = `
  SELECT WHERE ${endOfRunAt("'infinity'")} > $2 OR EXISTS (SELECT FROM ledger.leaves WHERE log = $1 AND index >= $2)`;

export const nameOf = ({ tenant, log }: LogId): string => `${tenant}/${log}`;

export async function latestCheckpoint(reader: Reader, log: string): Promise<StoredHead | undefined> {
  const [row] = await reader.query<StoredHead>(
    'SELECT payload, signature, size FROM ledger.checkpoints WHERE log = $1 ORDER BY size DESC LIMIT 1',
    [log],
  );
  return row;
}

/** The stored log is not the one that audit signed. Signing on top of it would make the damage look genuine. */
export class BrokenLog extends Problem {
  constructor(readonly id: LogId) {
    super(
      'log_broken',
      `The stored log of ${id.log} does not match its last checkpoint. Verify an export, and restore the database.`,
    );
  }
}

/** The tenants' Merkle logs. */
@Injectable()
export class MerkleLog {
  constructor(
    private readonly signer: Signer,
    private readonly keyring: Keyring,
  ) {}

  /** Locks these logs for the rest of the transaction. Call it before deciding what is new to them. */
  lock(tx: Transaction, ids: LogId[]): Promise<void> {
    return tx.lock(ids.map((id) => `log ${nameOf(id)}`));
  }

  /**
   * Appends under one new checkpoint, and returns the first leaf's index.
   * @param appended each leaf, with documents to keep beside it for good
   * @throws BrokenLog, before it has written anything
   */
  async append(
    tx: Transaction,
    id: LogId,
    appended: { leaf: LeafContent; documents?: Packed[] }[],
  ): Promise<number> {
    const log = nameOf(id);
    const { checkpoint } = await this.head(tx, id);
    const [edge, beyond] = await Promise.all([
      this.#nodes(tx, id, subtreesOf([0, checkpoint.treeSize])),
      tx.query(BEYOND, [log, checkpoint.treeSize]),
    ]);
    const tree = new MerkleFrontier(edge);
    if (tree.root.toString('base64') !== checkpoint.root || beyond.length > 0) throw new BrokenLog(id);

    const nodes: NodeRow[] = [];
    let previous = checkpoint.last;
    const unread = appended.map(({ leaf: content, documents }) => {
      const leaf: Leaf = { schema: 'writ.leaf.v1', ...id, index: tree.size, previous, ...content };
      const payload = canonicalJson(leaf);
      for (const { level, index, hash } of tree.append(leafHash(payload)))
        nodes.push({ log, level, index, hash: hash.toString('base64') });
      previous = leaf.id;
      return { id: leaf.id, documents, signed: this.signer.signInBatch(payload) };
    });
    const entries = unread.map(({ signed, ...entry }): Entry => ({ ...entry, ...signed }));
    await tx.writeAll(RunRow, runsOf(log, checkpoint.treeSize, entries));
    await tx.writeAll(NodeRow, nodes);
    await tx.writeAll(CheckpointRow, [{ log, size: tree.size, ...this.#sign(id, tree, previous).signed }]);
    return checkpoint.treeSize;
  }

  /** The latest checkpoint as it is stored, for a reader who will check it. */
  async storedHead(reader: Reader, id: LogId): Promise<StoredHead> {
    const row = await latestCheckpoint(reader, nameOf(id));
    if (!row) return { ...this.#sign(id, new MerkleFrontier(), null).signed, size: 0 };
    // A quiet log may get no new checkpoint, so one whose key has since been retired is signed again with today's.
    const retiredAt = this.keyring.retirementOf(row.payload, row.signature);
    const isOwn = (): boolean => Date.parse(this.keyring.readFrom('audit', Checkpoint, row).at) < retiredAt;
    return retiredAt < Infinity && orInvalid(isOwn) === true
      ? { ...row, signature: this.signer.signBytes(row.payload) }
      : row;
  }

  /** @throws BrokenLog */
  async head(reader: Reader, id: LogId): Promise<Head> {
    const { size, ...signed } = await this.storedHead(reader, id);
    const checkpoint = orInvalid(() => this.keyring.readFrom('audit', Checkpoint, signed));
    if (checkpoint instanceof InvalidInput || nameOf(checkpoint) !== nameOf(id)) throw new BrokenLog(id);
    return { checkpoint, signed };
  }

  /** The hash of each span, in base64. @throws BrokenLog */
  async hashes(reader: Reader, id: LogId, spans: Span[]): Promise<string[]> {
    const parts = spans.map(subtreesOf);
    const hashes = (await this.#nodes(reader, id, parts.flat())).map(({ hash }) => hash);
    return parts.map(({ length }) => joinHashes(hashes.splice(0, length)).toString('base64'));
  }

  async #nodes(reader: Reader, id: LogId, subtrees: Subtree[]): Promise<MerkleNode[]> {
    const rows = await reader.query<Omit<NodeRow, 'log'>>(
      `SELECT level, index, hash FROM unnest($2::integer[], $3::float8[]) WITH ORDINALITY AS wanted (level, index, place)
       CROSS JOIN LATERAL (
         SELECT hash FROM ledger.nodes WHERE (log, level, index) = ($1, wanted.level, wanted.index) LIMIT 1) AS node
       ORDER BY place`,
      [nameOf(id), subtrees.map(({ level }) => level), subtrees.map(({ index }) => index)],
    );
    if (rows.length !== subtrees.length) throw new BrokenLog(id);
    return rows.map((row) => ({ ...row, hash: Buffer.from(row.hash, 'base64') }));
  }

  #sign(id: LogId, { size: treeSize, root }: MerkleFrontier, last: string | null): Head {
    const checkpoint: Checkpoint = {
      schema: 'writ.checkpoint.v1',
      ...id,
      treeSize,
      root: root.toString('base64'),
      last,
      at: toTime(Date.now()),
    };
    return { checkpoint, signed: this.signer.sign(checkpoint) };
  }
}
