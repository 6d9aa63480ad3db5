import { Injectable } from '@nestjs/common';
import { ROUTES } from '#api';
import { AuthorityView, receiveRepeatable } from '#authority-log';
import { HOUR, LIMITS, Problem, type Grant } from '#contracts';
import { Database, purge } from '#database';
import { assertMatchable, firstExcess } from '#domain';
import { Lifecycle, type SignedBytes } from '#service';
import { alive } from '../tasks/alive.js';
import { GrantStore } from '../tasks/grant.store.js';
import { assertRepeat, markOf } from '../tasks/repeats.js';
import { NarrowingRow } from './narrowing.entity.js';

const Narrowing = ROUTES['POST /v1/narrowings'].event;

@Injectable()
export class NarrowingsService {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly grants: GrantStore,
    lifecycle: Lifecycle,
  ) {
    lifecycle.every(HOUR, () => purge(database, 'narrowings', 'created_at < $1', LIMITS.requestMemory));
  }

  /** When this resolves, no revalidation that starts later passes on what was given up, for it or its delegates. */
  async narrow(bytes: SignedBytes): Promise<Grant> {
    const { grant, request, meter } = await receiveRepeatable(bytes, Narrowing, this.view);
    alive(grant, this.view.of(grant.tenant), 'narrowing_refused');
    const { permissions } = request.data;
    const mark = markOf(request);
    const by = grant.actor;

    return this.database.transaction(async (tx) => {
      // The row is read, and not the view, because the view may lack a narrowing that another replica has just made.
      const row = await this.grants.lock(tx, grant.id);
      const earlier = await tx.manager.findOneBy(NarrowingRow, { grant: grant.id, requestId: request.id });
      if (earlier) {
        assertRepeat(earlier.requestDigest, mark, 'narrowing');
        return this.grants.announce(tx, row, by);
      }
      meter();
      const excess = firstExcess(row.body.permissions, permissions);
      if (excess) {
        throw new Problem(
          'narrowing_refused',
          `It would widen permissions: the grant does not hold the scope ${excess.scope} on the resource ${excess.pattern}.`,
        );
      }
      assertMatchable(request.data, this.view.of(grant.tenant).catalog);
      await tx.writeAll(NarrowingRow, [{ grant: grant.id, ...mark, createdAt: new Date() }]);
      const { ceiling } = row.body;
      return ceiling && !firstExcess(permissions, ceiling)
        ? this.grants.announce(tx, row, by)
        : this.grants.revise(tx, row, { permissions, ceiling: permissions }, { by, action: 'narrowed' });
    });
  }
}
