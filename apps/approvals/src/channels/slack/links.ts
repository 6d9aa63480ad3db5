import { randomInt, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { AuthorityView } from '#authority-log';
import {
  MINUTE,
  Problem,
  ROLES,
  toTime,
  visible,
  type News,
  type SlackLink,
  type SlackLinkStart,
} from '#contracts';
import { digestBytes } from '#crypto';
import { Database, type Transaction } from '#database';
import { fitApprover } from '#prompts';
import { Events, hasRole, type Person } from '#service';
import { SlackApps } from './apps.js';
import { SlackLinkRow } from './link.entity.js';

const TIME_TO_LINK = 10 * MINUTE;
const LETTERS = 'ABCDEFGHJKMNPQRSTVWXYZ23456789';

const fiveLetters = (): string =>
  Array.from({ length: 5 }, () => LETTERS[randomInt(LETTERS.length)]).join('');
const newCode = (): string => `${fiveLetters()}-${fiveLetters()}`;
const digestOf = (code: string): string => digestBytes(code.toUpperCase().replace(/[^A-Z\d]/g, ''));

const rolesOf = (person: Person): string[] => ROLES.filter((role) => hasRole(person, role));

const itemOf = ({ status, workspace, account, name, since }: SlackLinkRow): SlackLink => ({
  status,
  account: account === null ? undefined : { workspace, id: account, name: visible(name ?? account) },
  linkedAt: status === 'linked' ? since.toISOString() : undefined,
});

/** Stores news for a person, in the transaction of the change that it is about. */
export type Tell = (tx: Transaction, news: News) => Promise<void>;

/**
 * Links people to Slack accounts. One code goes from the console to Slack, and a second one comes back. Both are
 * typed, so there is no address that someone could begin with and send to a victim to open.
 */
@Injectable()
export class SlackLinks {
  constructor(
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly apps: SlackApps,
    private readonly events: Events,
  ) {}

  /** The link that is in force, of a person or of a Slack account. */
  async find(
    where: { tenant: string } & ({ user: string } | { account: string }),
  ): Promise<SlackLinkRow | undefined> {
    const rows = await this.database.manager.findBy(SlackLinkRow, { ...where, status: 'linked' });
    return rows.find((row) => this.#stands(row));
  }

  async read(person: Person): Promise<SlackLink> {
    const { tenant, user } = person;
    if (!this.apps.of(tenant)) return { status: 'unavailable' };
    const row = await this.database.manager.findOneBy(SlackLinkRow, { tenant, user });
    if (!row || !this.#stands(row)) return { status: 'unlinked' };
    const roles = rolesOf(person);
    if (person.mayApprove && String(roles) !== String(row.roles))
      await this.database.manager.update(SlackLinkRow, row.id, { roles });
    return itemOf(row);
  }

  /** The first step, in the console. */
  begin(person: Person): Promise<SlackLinkStart> {
    const { tenant, user, authentication } = person;
    const app = this.apps.of(tenant);
    if (!app) throw new Problem('not_found', 'Slack is not set up for this tenant.');
    const { epoch } = fitApprover(user, this.view.of(tenant));
    return this.#change(tenant, async (tx) => {
      const earlier = await tx.manager.findOneBy(SlackLinkRow, { tenant, user });
      if (earlier?.status === 'linked' && this.#stands(earlier))
        throw new Problem('conflict', 'You have linked a Slack account already. Unlink it first.');
      if (earlier) await this.#end(tx, earlier, 'ended');
      const [code, now] = [newCode(), await tx.now()];
      const row: SlackLinkRow = {
        ...{ id: randomUUID(), tenant, user, epoch, authentication, roles: rolesOf(person) },
        ...{ code: digestOf(code), workspace: app.workspace, account: null, name: null },
        status: 'begun',
        since: new Date(now),
      };
      await tx.writeAll(SlackLinkRow, [row]);
      return { command: `${app.command} link ${code}`, expiresAt: toTime(now + TIME_TO_LINK) };
    });
  }

  /** The second step, in Slack. It spends the first code, and gives the second, with the user that it is for. */
  claim(
    tenant: string,
    given: string,
    account: string,
    name: string,
  ): Promise<{ user: string; code: string }> {
    return this.#change(tenant, async (tx) => {
      const row = await tx.manager.findOneBy(SlackLinkRow, {
        tenant,
        status: 'begun',
        code: digestOf(given),
      });
      if (!row || !this.#stands(row))
        throw new Problem('not_found', 'That code is wrong, used or too old. Get a new one in the console.');
      await this.#assertFree(tx, { ...row, account });
      const code = newCode();
      await tx.manager.update(SlackLinkRow, row.id, {
        status: 'claimed',
        code: digestOf(code),
        account,
        name,
      });
      return { user: row.user, code };
    });
  }

  /** The last step, in the console. */
  confirm(person: Person, code: string, tell: Tell): Promise<SlackLink> {
    const { tenant, user, authentication } = person;
    fitApprover(user, this.view.of(tenant));
    return this.#change(tenant, async (tx) => {
      const row = await tx.manager.findOneBy(SlackLinkRow, { tenant, user, code: digestOf(code) });
      if (row?.status !== 'claimed' || !this.#stands(row))
        throw new Problem('not_found', 'That is not the code that Slack showed you, or it is too old.');
      await this.#assertFree(tx, row);
      const since = new Date(await tx.now());
      const linked: SlackLinkRow = { ...row, status: 'linked', code: null, authentication, since };
      await tx.writeAll(SlackLinkRow, [linked], 'replace');
      const after = itemOf(linked);
      tx.emit(
        this.events.change({ tenant, by: user, kind: 'slack-link', id: user, action: 'linked', after }),
      );
      const at = since.toISOString();
      await tell(tx, { kind: 'news', tenant, id: row.id, at, user, event: 'slack_linked', by: user });
      return after;
    });
  }

  /** When this resolves, no click that starts later counts. It also gives up a link that is half made. */
  async unlink({ tenant, user }: Pick<Person, 'tenant' | 'user'>): Promise<SlackLink> {
    await this.#change(tenant, async (tx) => {
      const row = await tx.manager.findOneBy(SlackLinkRow, { tenant, user });
      if (row) await this.#end(tx, row, 'unlinked');
    });
    return { status: this.apps.of(tenant) ? 'unlinked' : 'unavailable' };
  }

  /** A revoked link is dead at once. This deletes it, tells the audit and its person, and frees its Slack account. */
  async sweep(tenants: string[], tell: Tell): Promise<void> {
    const withSlack = tenants.filter((tenant) => this.apps.of(tenant));
    if (withSlack.length === 0) return;
    const rows = await this.database.manager.findBy(SlackLinkRow, { tenant: In(withSlack) });
    // A stale view would take a new user for one who is gone.
    const suspects = rows.filter((row) => this.#isRevoked(row));
    if (suspects.length > 0) await this.view.catchUp(suspects.map(({ tenant }) => tenant));
    for (const row of suspects.filter((each) => this.#isRevoked(each))) await this.#endAndTell(row, tell);
  }

  async endAll(tell: Tell): Promise<void> {
    for (const row of await this.database.manager.find(SlackLinkRow)) await this.#endAndTell(row, tell);
  }

  #stands(row: SlackLinkRow): boolean {
    const isInTime = row.status === 'linked' || Date.now() < row.since.getTime() + TIME_TO_LINK;
    return isInTime && this.apps.of(row.tenant)?.workspace === row.workspace && !this.#isRevoked(row);
  }

  #isRevoked({ tenant, user: id, epoch, authentication }: SlackLinkRow): boolean {
    const authority = this.view.of(tenant);
    const user = authority.user(id);
    return !user?.active || user.epoch !== epoch || authority.isSignedOut(id, authentication);
  }

  /** One Slack account is one person, or it could fill a quorum alone. */
  async #assertFree(tx: Transaction, { tenant, workspace, account }: SlackLinkRow): Promise<void> {
    if (
      await tx.manager.existsBy(SlackLinkRow, { tenant, workspace, account: account ?? '', status: 'linked' })
    )
      throw new Problem('conflict', 'This Slack account is linked to someone already. Unlink it first.');
  }

  /** Resolves with whether a finished link was deleted. */
  async #end(tx: Transaction, row: SlackLinkRow, action: 'unlinked' | 'ended'): Promise<boolean> {
    const { affected } = await tx.manager.delete(SlackLinkRow, row.id);
    if (!affected || row.status !== 'linked') return false;
    const { tenant, user: id } = row;
    tx.emit(this.events.change({ tenant, by: id, kind: 'slack-link', id, action, before: itemOf(row) }));
    return true;
  }

  /** Otherwise their messages would just stop, as after a sign-out that the issuer reports. */
  #endAndTell(row: SlackLinkRow, tell: Tell): Promise<void> {
    const { tenant, user, workspace, account } = row;
    return this.#change(tenant, async (tx) => {
      if (!(await this.#end(tx, row, 'ended')) || !this.view.of(tenant).user(user)?.active) return;
      await tell(tx, {
        kind: 'news',
        tenant,
        id: randomUUID(),
        at: toTime(await tx.now()),
        user,
        event: 'slack_link_ended',
        by: 'Writ',
        formerSlack: account === null ? undefined : { workspace, account },
      });
    });
  }

  #change<Result>(tenant: string, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.database.transaction(async (tx) => {
      await tx.lock([`slack links of ${tenant}`]);
      return work(tx);
    });
  }
}
