import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { leakOf, MINUTE, reason, type Effect, type Reason, type Sought } from '#contracts';
import { Database, readContent } from '#database';
import { Detector } from '#egress';
import type { BatchMemo } from '../issuances/batch-memo.js';
import { stampOf, StoredCredentials, type Stored } from './stored-credentials.js';

export type ReasonWithAlert = Reason & { alert?: Reason };

/** A detector, and the digest of what it was built from. */
interface Built {
  stamp: string;
  detector: Promise<Detector>;
}

/** Policy has searched the call already. This finds a credential that was stored since, as while the call was held. */
@Injectable()
export class LeakGuard {
  readonly #built = new LRUCache<string, Built>({ max: 1000, ttl: 10 * MINUTE, ttlAutopurge: true });
  /** A tenant's attachments are read one at a time, which bounds the memory that it can take. */
  readonly #reading = new Map<string, Promise<unknown>>();

  constructor(
    private readonly database: Database,
    private readonly stored: StoredCredentials,
  ) {}

  /**
   * Searches for every credential that was stored before the batch began, through whichever replica.
   * @param stamp of the tenant's credentials, as the batch has read it
   */
  async check(
    { tenant, arguments: args, attachments = [] }: Effect,
    stamp: string,
    memo: BatchMemo,
  ): Promise<ReasonWithAlert | undefined> {
    const detector = await memo.once(['detector', tenant], () => this.#detectorOf(tenant, stamp));
    if (detector.isEmpty) return undefined;
    const search = async (content: Buffer, where: string): Promise<ReasonWithAlert | undefined> => {
      const label = await detector.find(content);
      if (label === undefined) return undefined;
      const leak = leakOf(where, label);
      return { ...leak.reason, alert: leak.alert };
    };

    let refusal = await search(Buffer.from(JSON.stringify(args)), 'the arguments');
    // No reason names the digest. Reasons are never erased from the audit, and a digest would confirm a guess.
    for (const { digest } of attachments) {
      refusal ??= await memo.once(['attachment', tenant, digest], () =>
        this.#oneAtATime(tenant, async () => {
          const bytes = await readContent(this.database, tenant, digest);
          if (bytes) return search(bytes, 'the attachment');
          // Left to dispatch, it could be uploaded in the meantime and go unread.
          return reason(
            'content_missing',
            'The store does not have an attachment intact. Upload it again, and use a new request id.',
          );
        }),
      );
    }
    return refusal;
  }

  async #detectorOf(tenant: string, stamp: string): Promise<Detector> {
    const known = this.#built.get(tenant);
    if (known?.stamp === stamp) return known.detector;
    const sources = await this.stored.sources(tenant);
    const detector = this.#build(sources);
    this.#built.set(tenant, { stamp: stampOf(sources), detector });
    detector.catch(() => this.#built.delete(tenant));
    return detector;
  }

  async #build(sources: Stored[]): Promise<Detector> {
    const sought: Sought[] = [];
    for (const source of sources) sought.push(await this.stored.sought(source));
    return new Detector(sought);
  }

  #oneAtATime<Value>(tenant: string, work: () => Promise<Value>): Promise<Value> {
    const last = (this.#reading.get(tenant) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.#reading.get(tenant) === last) this.#reading.delete(tenant);
    });
    this.#reading.set(tenant, last);
    return last;
  }
}
