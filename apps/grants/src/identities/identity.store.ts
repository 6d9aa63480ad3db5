import { Injectable } from '@nestjs/common';
import { Any } from 'typeorm';
import { AuthorityLog, AuthorityView } from '#authority-log';
import { describeIssues, LIMITS, Problem, User, type Agent } from '#contracts';
import { canonicalJson } from '#crypto';
import { Database, type Transaction } from '#database';
import { Events } from '#service';
import { IdentityRow } from './identity.entity.js';
import {
  isRetired,
  reinstates,
  shown,
  withConferred,
  type Author,
  type Identity,
  type IdentityKind,
} from './identity.js';

const USER_BYTES = 4 * LIMITS.requestBytes;

/**
 * The body for the authority log. A record that the views cannot read would stop every decision, so a user's teams must
 * not make it too large.
 */
function entityOf({ body, provider }: Identity) {
  if ('delegatesTo' in body) return { kind: 'agent', body } as const;
  const user = withConferred(
    { ...body, email: provider?.email ?? body.email, name: provider?.name ?? body.name },
    provider?.conferred,
  );
  const { error } = User.safeParse(user);
  if (error || Buffer.byteLength(JSON.stringify(user)) > USER_BYTES) {
    const why = error ? describeIssues(error) : `more than ${USER_BYTES} bytes`;
    throw new Problem('conflict', `With their teams, ${user.id} would hold too much (${why}).`);
  }
  return { kind: 'user', body: user } as const;
}

function actionOf(before: User | Agent | undefined, after: User | Agent): string {
  if (!before) return 'created';
  if (isRetired(after)) return 'retired';
  if (after.epoch > before.epoch) return 'disabled';
  return after.active && !before.active ? 'enabled' : 'updated';
}

/**
 * Every change of a user or an agent goes through here, which writes the row, the authority log and the audit trail
 * together.
 */
@Injectable()
export class IdentityStore {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly log: AuthorityLog,
    private readonly events: Events,
  ) {}

  /** One lock for all of a tenant's users, teams and memberships, and one for its agents. */
  lock(tx: Transaction, tenant: string, kind: IdentityKind): Promise<void> {
    return tx.lock([`identities ${tenant} ${kind}`]);
  }

  /**
   * A transaction under the users' lock. When it resolves, every earlier change is in the authority log too: a request
   * that is sent again finds nothing left to do, and must not succeed before its first try has taken effect.
   */
  async withUsersLocked<Value>(tenant: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    await this.database.outbox.flush();
    const { earlier, value } = await this.database.transaction(async (tx) => {
      await this.lock(tx, tenant, 'user');
      const earlier = await this.database.outbox.waitingFor(
        tx,
        this.view.topic,
        this.view.partitionOf(tenant),
      );
      return { earlier, value: await work(tx) };
    });
    const failed = await this.database.outbox.publish(earlier, { patiently: true });
    if (failed.size > 0)
      throw new Problem('unavailable', 'The authority log cannot be reached. Send this again.');
    return value;
  }

  async change<Kind extends IdentityKind>(
    tx: Transaction,
    { tenant, user: by, maker = by }: Author,
    kind: Kind,
    ids: string[],
    change: (before: Identity<Kind> | undefined, id: string) => Identity<Kind>,
  ): Promise<Identity<Kind>[]> {
    await this.lock(tx, tenant, kind);
    const stored = await tx.manager.findBy(IdentityRow, { tenant, kind, id: Any(ids) });
    const rows = new Map(stored.map((row) => [row.id, row]));
    const changed: (Omit<IdentityRow, 'body'> & Identity<Kind>)[] = [];
    for (const id of new Set(ids)) {
      const row = rows.get(id);
      const known = row as Identity<Kind> | undefined;
      const wanted = change(known, id);
      // Nothing changes a retired agent: no late signal or revocation, and no route that is added later.
      const identity = known && isRetired(known.body) ? known : wanted;
      const before = row && shown(row);
      const after = shown(identity);
      // Checked under the lock, so this also refuses a request that passed the guard just before its sender was
      // revoked.
      if (kind === 'user' && id === maker && before && reinstates(before, after))
        throw new Problem(
          'forbidden',
          `Only another administrator can enable ${id}, or clear their high risk.`,
        );
      const isNew = !before || canonicalJson(before) !== canonicalJson(after);
      // What has not changed is appended under its old version, which views take for a duplicate.
      const version = (row?.version ?? 0) + (isNew ? 1 : 0);
      changed.push({ ...identity, tenant, kind, id, version });
      await this.log.append(tx, { ...entityOf(identity), tenant, id, version, by });
      if (isNew)
        tx.emit(this.events.change({ tenant, by, kind, id, action: actionOf(before, after), before, after }));
    }
    await tx.writeAll(IdentityRow, changed, 'replace');
    return changed;
  }
}
