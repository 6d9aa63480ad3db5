import {
  AUTHORITY_OWNERS,
  AuthorityChange,
  DAY,
  InvalidInput,
  orInvalid,
  parseOwnJson,
  validate,
  type ReplayRequest,
} from '#contracts';
import type { Keyring } from '#crypto';
import type { Database } from '#database';
import { Authority } from '#domain';
import type { ChangeRow } from '../history/change.entity.js';

/** Each change's signature is checked, and nothing else runs until the page is done. */
const PAGE = 100;

/** What stands in for the tenant's real bundles and permissions, at every position. */
export type Proposed = Pick<ReplayRequest, 'bundle' | 'users' | 'agents'>;

const byId = <Item extends { id: string }>(items: Item[] = []): Map<string, Item> =>
  new Map(items.map((item) => [item.id, item]));

/** A tenant's authority as it stood, moved forward through the history of the log. */
export class PastAuthority {
  readonly #authority = new Authority();
  #ahead: ChangeRow[] = [];
  #fetched = -1;
  #isExhausted = false;
  #sweptAt = 0;
  readonly #users;
  readonly #agents;

  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly tenant: string,
    { bundle, users, agents }: Proposed,
  ) {
    this.#users = byId(users);
    this.#agents = byId(agents);
    if (bundle)
      this.#authority.apply({
        kind: 'bundle',
        tenant,
        id: tenant,
        version: Number.MAX_SAFE_INTEGER,
        by: 'replay',
        at: '',
        body: bundle,
      });
  }

  /** Positions must not decrease from call to call. */
  async at(position: number): Promise<Authority> {
    for (let row = await this.#peek(); row && row.position <= position; row = await this.#peek()) {
      this.#ahead.pop();
      this.#apply(row);
    }
    return this.#authority;
  }

  /** Looks for newer changes again, because records that were sealed meanwhile may rest on them. */
  refresh(): void {
    this.#isExhausted = false;
  }

  /** A row that was tampered with is left out, so that the decisions which rested on it show as different. */
  #apply({ payload, signature }: ChangeRow): void {
    const read = orInvalid(() => ({
      signer: this.keyring.signerOf(payload, signature),
      change: validate(AuthorityChange, parseOwnJson(payload)),
    }));
    if (read instanceof InvalidInput) return;
    if (read.signer !== AUTHORITY_OWNERS[read.change.kind] || read.change.tenant !== this.tenant) return;
    this.#authority.apply(this.#asProposed(read.change));
    this.#sweep(Date.parse(read.change.at));
  }

  /**
   * Forgets as the services did, or it would hold every task that the tenant ever had. It stays a day behind the log's
   * time, because their clocks differ and they forget only now and then.
   */
  #sweep(now: number): void {
    if (now - this.#sweptAt > DAY) {
      this.#sweptAt = now;
      this.#authority.forget(now - DAY);
    }
  }

  /** Only what they hold is replaced. Whoever was disabled or revoked at the time still is. */
  #asProposed(change: AuthorityChange): AuthorityChange {
    if (change.kind === 'user') {
      const { permissions = change.body.permissions, roles = change.body.roles } =
        this.#users.get(change.id) ?? {};
      return { ...change, body: { ...change.body, permissions, roles } };
    }
    if (change.kind === 'agent') {
      const { permissions = change.body.permissions, delegatesTo = change.body.delegatesTo } =
        this.#agents.get(change.id) ?? {};
      return { ...change, body: { ...change.body, permissions, delegatesTo } };
    }
    return change;
  }

  async #peek(): Promise<ChangeRow | undefined> {
    if (this.#ahead.length === 0 && !this.#isExhausted) {
      const rows = await this.database.query<ChangeRow>(
        `SELECT * FROM ledger.changes WHERE tenant = $1 AND position > $2 ORDER BY position LIMIT ${PAGE}`,
        [this.tenant, this.#fetched],
      );
      this.#fetched = rows.at(-1)?.position ?? this.#fetched;
      this.#isExhausted = rows.length === 0;
      this.#ahead = rows.reverse();
    }
    return this.#ahead.at(-1);
  }
}
