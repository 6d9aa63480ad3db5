import { Injectable } from '@nestjs/common';
import { Between } from 'typeorm';
import { z } from 'zod';
import {
  JsonObject,
  Leaf,
  orInvalid,
  parseOwnJson,
  type EvidenceLine,
  type Json,
  type Signed,
} from '#contracts';
import { digestBytes } from '#crypto';
import { Database } from '#database';
import { holdsValues } from '../documents/packs.js';
import { bySize, documentsOf } from '../documents/stored.js';
import { HistoryService } from '../history/history.service.js';
import { filingOfRecord, RecordRow } from '../records/record.entity.js';
import { filingOfChange, TrailRow } from '../trail/trail.entity.js';
import { latestIntake } from './intakes.js';
import type { LeafRow } from './log.entities.js';
import { MerkleLog, nameOf, type LogId } from './merkle-log.js';
import { passkeysOf } from './passkeys-of.js';
import { endOfRunAt, leavesIn } from './runs.js';

const PAGE = 100;
const TABLES = { records: 'ledger.records', changes: 'ledger.trail' };

const OPEN = `
  SELECT id FROM audit.drafts
  WHERE drafts.tenant = $1 AND NOT EXISTS (SELECT FROM ledger.records WHERE records.id = drafts.id) ORDER BY id`;

type Entry = Extract<EvidenceLine, { type: 'entry' }>;

/** A leaf, with the record that claims it. */
interface Filed {
  row: LeafRow;
  record: RecordRow | undefined;
}

const signedOf = ({ payload, signature }: Signed): Signed => ({ payload, signature });
const leafOf = ({ payload }: LeafRow): Leaf | undefined =>
  Leaf.safeParse(orInvalid(() => parseOwnJson(payload))).data;
const rangeOf = (leaves: LeafRow[]) => Between(leaves[0]?.index ?? 0, leaves.at(-1)?.index ?? 0);

const Chained = z.object({ chain: z.array(z.object({ id: z.string() })) });
const chainIn = (body: unknown): string[] => Chained.safeParse(body).data?.chain.map(({ id }) => id) ?? [];

/**
 * A whole log, with all that its leaves name. It judges nothing: whatever is stored goes out, for the reader to
 * check.
 */
@Injectable()
export class EvidenceService {
  constructor(
    private readonly database: Database,
    private readonly log: MerkleLog,
    private readonly history: HistoryService,
  ) {}

  async *lines(id: LogId, redacted: boolean): AsyncGenerator<EvidenceLine> {
    const { head, intake, open } = await this.#snapshot(id);
    const { size, ...checkpoint } = head;
    yield {
      type: 'head',
      schema: 'writ.evidence.v1',
      checkpoint,
      redacted,
      intake: intake && signedOf(intake),
    };

    for (let start = 0; start < size; start += PAGE) {
      const leaves = await leavesIn(this.database, nameOf(id), [start, Math.min(start + PAGE, size)]);
      if (id.log === 'changes') yield* await this.#changes(id.tenant, leaves);
      else
        for (const slice of await this.#slices(id.tenant, leaves))
          yield* await this.#records(id.tenant, slice, redacted);
    }
    for (let start = 0; start < open.length; start += PAGE) {
      const ids = open.slice(start, start + PAGE).map((draft) => draft.id);
      const stored = await documentsOf(this.database, ids, 'lasting');
      for (const document of ids.flatMap((each) => stored.get(each) ?? []))
        if (document.kind === 'decision-summary') yield { type: 'open', summary: signedOf(document) };
    }
    for (const stray of await this.#strays(id)) yield { type: 'stray', id: stray.id };
    yield { type: 'end' };
  }

  /** All at one instant, so that each intent of the intake is either under the checkpoint or open. */
  #snapshot(id: LogId) {
    return this.database.transaction(async (tx) => {
      await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      const head = await this.log.storedHead(tx, id);
      if (id.log === 'changes') return { head, open: [] };
      return {
        head,
        intake: await latestIntake(tx, id.tenant),
        open: await tx.query<{ id: string }>(OPEN, [id.tenant]),
      };
    });
  }

  async #slices(tenant: string, leaves: LeafRow[]): Promise<Filed[][]> {
    const records = await this.database.manager.findBy(RecordRow, { tenant, leaf: rangeOf(leaves) });
    return bySize(
      this.database,
      leaves.map((row) => {
        const record = records.find((each) => each.leaf === row.index);
        return { id: record?.id, row, record };
      }),
    );
  }

  async #records(tenant: string, leaves: Filed[], redacted: boolean): Promise<Entry[]> {
    const { manager } = this.database;
    const records = leaves.flatMap(({ record }) => record ?? []);
    const stored = await documentsOf(
      this.database,
      records.map(({ id }) => id),
      redacted ? 'lasting' : 'all',
    );
    const grants = await this.history.versions(
      tenant,
      records.flatMap(({ body }) => chainIn(body)),
    );
    const grantsByDigest = new Map(grants.map((row) => [digestBytes(row.payload), signedOf(row)]));
    const passkeysIn = await passkeysOf(
      manager,
      tenant,
      records.map(({ body }) => body),
    );

    return leaves.map(({ row, record }) => {
      const leaf = leafOf(row);
      const shown = (stored.get(record?.id ?? '') ?? []).filter((each) => !redacted || !holdsValues(each));
      const details = shown.find(({ kind, digest }) => kind === 'details' && digest === record?.details);
      return {
        type: 'entry',
        leaf: signedOf(row),
        content: record?.body as Json | undefined,
        filing: record && filingOfRecord(record),
        details: JsonObject.safeParse(details && orInvalid(() => parseOwnJson(details.payload))).data,
        documents: (leaf?.documents ?? []).flatMap(({ digest }) =>
          shown.filter((each) => each.digest === digest).map(signedOf),
        ),
        grants: (leaf?.grants ?? []).flatMap((digest) => grantsByDigest.get(digest) ?? []),
        passkeys: passkeysIn(record?.body),
      };
    });
  }

  async #changes(tenant: string, leaves: LeafRow[]): Promise<Entry[]> {
    const changes = await this.database.manager.findBy(TrailRow, { tenant, leaf: rangeOf(leaves) });
    return leaves.map((row) => {
      const change = changes.find((each) => each.leaf === row.index);
      return {
        type: 'entry',
        leaf: signedOf(row),
        content: change && signedOf(change),
        filing: change && filingOfChange(change),
        documents: [],
        grants: [],
      };
    });
  }

  /** Rows that have no leaf, or that share one. */
  #strays(id: LogId): Promise<{ id: string }[]> {
    return this.database.query(
      `SELECT id FROM (SELECT id, leaf, count(*) OVER (PARTITION BY leaf) AS rivals FROM ${TABLES[id.log]} WHERE tenant = $2) AS filed
       WHERE rivals > 1 OR (
         leaf < (SELECT max(size) FROM ledger.checkpoints WHERE log = $1) AND leaf = floor(leaf) AND
         (leaf < ${endOfRunAt('leaf')} OR EXISTS (SELECT FROM ledger.leaves WHERE log = $1 AND index = leaf))) IS NOT TRUE
       LIMIT 1000`,
      [nameOf(id), id.tenant],
    );
  }
}
