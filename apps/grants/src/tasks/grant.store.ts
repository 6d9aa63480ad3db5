import { Injectable } from '@nestjs/common';
import { AuthorityLog } from '#authority-log';
import { Grant, LIMITS, toTime, validate, type Requested, type TaskWords } from '#contracts';
import { importPublicKey } from '#crypto';
import type { Transaction } from '#database';
import { Events, found } from '#service';
import { GrantRow, newGrantRow, type GrantKind } from './grant.entity.js';
import { LiveGrants } from './live-grants.js';
import type { RequestMark } from './repeats.js';

/** A dead grant stays known for as long as its intents can be queued, so that they still get an answer. */
export const forgetAtOf = (grant: Grant): string => toTime(Date.parse(grant.expiresAt) + LIMITS.retention);

/** Writes a grant to its table, the authority log and the audit trail together. */
@Injectable()
export class GrantStore {
  constructor(
    private readonly log: AuthorityLog,
    private readonly events: Events,
    private readonly live: LiveGrants,
  ) {}

  async add(
    tx: Transaction,
    kind: GrantKind,
    grant: Grant,
    by: string,
    request?: RequestMark,
  ): Promise<Grant> {
    // Refuses a key that could never verify anything.
    importPublicKey(grant.key);
    await this.live.admit(tx, grant);
    const row = Object.assign(newGrantRow(kind, grant), request);
    await tx.writeAll(GrantRow, [row]);
    this.#record(tx, row, { by, action: 'created' });
    return this.announce(tx, row, by);
  }

  /** Adds what a person began. Their words go to policy alone, and neither to a table here nor to the log or the trail. */
  begin(tx: Transaction, grant: Grant, by: string, { request, given }: TaskWords = {}): Promise<Grant> {
    const { task, expiresAt, hasWords, schedule } = grant;
    const notice: Requested = { task, words: { request, given }, expiresAt };
    if (hasWords) tx.emit(this.events.notice('requested', task, notice));
    return this.add(tx, schedule ? 'schedule' : 'task', grant, by);
  }

  /** Returns the grant's latest version, and locks it until the transaction ends. */
  async lock(tx: Transaction, id: string): Promise<GrantRow> {
    return found((await tx.lockAll(GrantRow, [id])).get(id), 'grant');
  }

  /** @param row as `lock` gave it */
  async revise(
    tx: Transaction,
    row: GrantRow,
    terms: Partial<Pick<Grant, 'permissions' | 'maxEffect' | 'ceiling'>>,
    { by, action }: { by: string; action: 'narrowed' | 'extended' },
  ): Promise<Grant> {
    const revised = Object.assign(new GrantRow(), row, {
      version: row.version + 1,
      body: { ...row.body, ...terms },
    });
    await tx.writeAll(GrantRow, [revised], 'replace');
    this.#record(tx, revised, { by, action, before: row.body });
    return this.announce(tx, revised, by);
  }

  /**
   * Appends the grant to the authority log under the row's version, so doing it again for a repeated request cannot
   * undo a later change.
   */
  async announce(tx: Transaction, { id, tenant, version, body }: GrantRow, by: string): Promise<Grant> {
    // A change that the views cannot read would stop every decision.
    validate(Grant, body);
    await this.log.append(tx, { kind: 'grant', tenant, id, version, by, forgetAt: forgetAtOf(body), body });
    return body;
  }

  #record(tx: Transaction, row: GrantRow, what: { by: string; action: string; before?: Grant }): void {
    const { tenant, kind, body: after } = row;
    const id = kind === 'task' || kind === 'run' ? row.task : row.id;
    tx.emit(this.events.change({ tenant, kind, id, after, ...what }));
  }
}
