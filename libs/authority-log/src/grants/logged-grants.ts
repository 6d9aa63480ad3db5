import { setImmediate } from 'node:timers/promises';
import type { BusRecord } from '#bus';
import { InvalidInput, LIMITS, orInvalid, type AuthorityChange, type Grant } from '#contracts';
import { readSignature, type Keyring } from '#crypto';
import type { Authority } from '#domain';
import type { Kept } from './block.js';
import { grantIn, GrantShelf } from './grant-shelf.js';
import { skim, type Claim } from './skim.js';

/** A larger record is verified at once, so that a forgery cannot take much memory. */
const LARGEST_UNVERIFIED = 16 * 1024;
/** Of a JWS's last part. */
const SIGNATURE_LENGTH = 86;

/** Every tenant's grants. First versions are on the shelf, and a later one, which is rare, takes its grant off it. */
export class LoggedGrants {
  readonly counters: ((claim: Claim) => void)[] = [];
  /** Their tenant's `Authority` has these too. */
  readonly #applied = new Map<string, Grant>();
  readonly #shelf: GrantShelf;
  /** Nearly all signatures have the same header. */
  #last: { header: string; kid: string } | undefined;

  constructor(
    private readonly keyring: Keyring,
    onForgery: (why: InvalidInput) => void,
  ) {
    this.#shelf = new GrantShelf(keyring, onForgery);
  }

  get(id: string): Grant | undefined {
    return this.#applied.get(id) ?? this.#shelf.get(id);
  }

  shelvedIn(tenant: string, id: string): Grant | undefined {
    const grant = this.#shelf.get(id);
    return grant?.tenant === tenant ? grant : undefined;
  }

  /** Returns false for a record that is in any way unusual. The caller must then read it, and may have to stop at it. */
  shelveUnread({ value, signature = '', at }: BusRecord, isAtHome: (tenant: string) => boolean): boolean {
    if (!value || value.length > LARGEST_UNVERIFIED || !this.#namesListedKey(signature)) return false;
    const claim = skim(value);
    if (!claim || !isAtHome(claim.tenant)) return false;
    this.#shelve({ value, signature, at }, claim);
    return true;
  }

  /** Takes a verified change. Returns false for one that is a duplicate or is already superseded. */
  accept(
    change: Extract<AuthorityChange, { kind: 'grant' }>,
    { value, signature, at }: BusRecord,
    authority: Authority,
  ): boolean {
    const claim = value && skim(value);
    if (claim) return this.#shelve({ value, signature, at }, claim, grantIn(change, claim));
    if (!authority.apply(change)) return false;
    const { tenant, id, body } = change;
    const isKnown = this.#shelf.remove(id) || this.#applied.has(id);
    this.#applied.set(id, body);
    if (!isKnown) this.#count({ tenant, id, forgetAt: Date.parse(body.expiresAt) + LIMITS.retention });
    return true;
  }

  /** @param forgotten what the tenants' authorities have just dropped */
  async forget(forgotten: AuthorityChange[], now: number): Promise<void> {
    for (const { kind, id } of forgotten) if (kind === 'grant') this.#applied.delete(id);
    while (this.#shelf.forget(now)) await setImmediate();
  }

  #shelve(record: Kept, claim: Claim, verified?: Grant): boolean {
    if (this.#applied.has(claim.id) || !this.#shelf.add(record, claim, verified)) return false;
    this.#count(claim);
    return true;
  }

  #count(claim: Claim): void {
    for (const count of this.counters) count(claim);
  }

  #namesListedKey(signature: string): boolean {
    const header = signature.slice(0, -SIGNATURE_LENGTH);
    if (this.#last?.header !== header) {
      const read = orInvalid(() => readSignature(signature));
      if (read instanceof InvalidInput) return false;
      this.#last = { header, kid: read.kid };
    }
    return this.keyring.knows(this.#last.kid);
  }
}
