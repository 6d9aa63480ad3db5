import { Injectable } from '@nestjs/common';
import { AuthorityView, receive } from '#authority-log';
import {
  ContentRequest,
  DAY,
  HOUR,
  InvalidInput,
  Problem,
  toTime,
  type Grant,
  type Upload,
} from '#contracts';
import { digestBytes } from '#crypto';
import { Database } from '#database';
import { isReason, liveChainOf } from '#domain';
import { Events, Lifecycle, type SignedBytes } from '#service';
import { purgeContents, storeContent } from './store.js';

@Injectable()
export class ContentsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly events: Events,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purgeContents(database));
  }

  /** The answer is the same whether or not the store had the bytes, so it tells nothing of other tasks. */
  async upload(signed: SignedBytes, digest: string, bytes: Buffer): Promise<Upload> {
    const { grant, request } = await receive(signed, ContentRequest, this.view);
    const keepUntil = toTime(this.#endOfTask(grant) + DAY);
    const size = bytes.length;
    if (request.data.digest !== digest) throw new InvalidInput('data.digest: is not the digest in the path');
    if (request.data.size !== size) throw new InvalidInput(`data.size: the body has ${size} bytes`);
    if (digestBytes(bytes) !== digest) throw new InvalidInput('data.digest: is not the SHA-256 of the body');

    const { tenant, task, actor: by } = grant;
    await this.database.transaction(async (tx) => {
      if (!(await storeContent(tx, { tenant, task, digest, bytes, keepUntil }))) return;
      const after = { task, grant: grant.id, keepUntil };
      // The digest and size are left out, because with them any auditor could confirm a guess at the bytes, even after
      // an erasure.
      tx.emit(this.events.change({ tenant, by, kind: 'content', id: task, action: 'uploaded', after }));
    });
    return { digest, size, keepUntil };
  }

  /** An upload serves the whole task, which can outlive the delegate that made it. */
  #endOfTask(grant: Grant): number {
    const chain = liveChainOf(grant, this.view.of(grant.tenant), Date.now());
    if (isReason(chain)) throw new Problem('forbidden', chain.message);
    const task = chain.links.find((link) => link.grant.task === grant.task)?.grant ?? grant;
    return Date.parse(task.expiresAt);
  }
}
