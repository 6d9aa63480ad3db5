import { Injectable } from '@nestjs/common';
import { Any, IsNull } from 'typeorm';
import { AuthorityView } from '#authority-log';
import { toTime } from '#contracts';
import type { Transaction } from '#database';
import { unregistered, type Author } from '../identities/identity.js';
import { IdentityStore } from '../identities/identity.store.js';
import { RevocationsService } from '../revocations/revocations.service.js';
import { sessionTarget, taskTarget } from '../revocations/targets.js';
import { GrantRow } from '../tasks/grant.entity.js';

/** Revokes login sessions when a transmitter reports that they have ended. */
@Injectable()
export class SessionsService {
  constructor(
    private readonly view: AuthorityView,
    private readonly identities: IdentityStore,
    private readonly revocations: RevocationsService,
  ) {}

  async revoke(
    tx: Transaction,
    by: Author,
    sessions: string[],
    reason: string,
    owner?: string,
  ): Promise<void> {
    for (const session of new Set(sessions)) {
      if (this.view.of(by.tenant).isRevoked('session', session)) continue;
      await this.revocations.add(tx, by, { kind: 'session', reason }, sessionTarget(session, owner));
    }
  }

  /** Ends the tasks of every sign-in up to `at`, and keeps its tokens out. A later sign-in is left alone. */
  async revokeAll(tx: Transaction, by: Author, user: string, at: number, reason: string): Promise<void> {
    await this.identities.change(tx, by, 'user', [user], (before) => {
      const identity = before ?? unregistered(user);
      const latest = Math.max(at, Date.parse(identity.body.sessionsRevokedAt ?? toTime(0)));
      return { ...identity, body: { ...identity.body, sessionsRevokedAt: toTime(latest) } };
    });

    const { tenant } = by;
    const authority = this.view.of(tenant);
    const principal = Any(authority.principalsOf(user));
    const tasks = (await tx.manager.findBy(GrantRow, { tenant, principal, parent: IsNull() })).filter(
      ({ body: { creator, principal, expiresAt, authentication } }) =>
        (creator?.id ?? principal) === user &&
        Date.parse(expiresAt) > Date.now() &&
        (authentication.time === undefined || Date.parse(authentication.time) <= at),
    );
    await this.revoke(
      tx,
      by,
      tasks.flatMap(({ session }) => session ?? []),
      reason,
      user,
    );
    for (const row of tasks.filter(
      ({ session, task }) => session === null && !authority.isRevoked('task', task),
    ))
      await this.revocations.add(tx, by, { kind: 'task', reason }, taskTarget(row));
  }
}
