import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { AuthorityView } from '#authority-log';
import { LIMITS, MINUTE, Problem, SECOND, type Grant } from '#contracts';
import type { Transaction } from '#database';
import { chainOf, statusOfGrant } from '#domain';
import { ENVIRONMENT, Lifecycle, type ServiceEnvironment } from '#service';
import { Roll } from './roll.js';

/** How many grants are reviewed at a time. Each may have to be verified first. */
const SLICE = 16;
/** How much of each second reviews may take. More would hold up a revocation. */
const REVIEW_TIME = 100;
/** A roll is reviewed once it is this near to its cap. */
const CROWDED = 0.9;

// A run is a task of its own. Escapes are dropped from the body, because `->>` refuses some that JSON allows.
const FAMILY = String.raw`
  SELECT id, "expiresAt" FROM grants.grants,
    LATERAL (SELECT regexp_replace(body::text, '\\.', '', 'g')::json ->> 'expiresAt' AS "expiresAt") AS terms
  WHERE task = ANY(ARRAY(SELECT task FROM grants.grants WHERE id = $1 OR schedule = $1))
    AND "expiresAt"::timestamptz > now()`;

/**
 * Caps the live grants. A grant is counted until it expires, and only near a cap is it asked whether it has ended
 * sooner, because that takes its signature and its terms.
 */
@Injectable()
export class LiveGrants {
  readonly #tenants = new Map<string, Roll>();
  /** By the grant at their top, the tasks and schedules that have grown lately. */
  readonly #families = new LRUCache<string, { roll: Roll; isWhole: boolean }>({ max: 10_000 });
  /** The grants that were counted here, and have not come back through the log. */
  readonly #admitted = new Map<string, Grant>();
  readonly #crowded = new Set<Roll>();

  constructor(
    private readonly view: AuthorityView,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    lifecycle: Lifecycle,
  ) {
    view.onGrant(({ tenant, id, forgetAt }) => {
      const expiresAt = forgetAt - LIMITS.retention;
      if (!this.#admitted.delete(id) && Date.now() < expiresAt) this.#rollOf(tenant).add(id, expiresAt);
    });
    view.onChange(({ change: { kind, body } }) => {
      if (kind === 'grant' && body.parent !== undefined && this.#families.size > 0)
        addOnce(this.#families.peek(this.#rootOf(body))?.roll, body);
    });
    lifecycle.every(SECOND, () => this.#review());
    lifecycle.every(MINUTE, () => this.#dropExpired());
  }

  /**
   * Counts a grant before it is stored, so that parallel requests see each other.
   * @throws Problem when there is no room for it
   */
  async admit(tx: Transaction, grant: Grant): Promise<void> {
    // After a deadlock its transaction runs again.
    if (this.#admitted.has(grant.id)) return;
    const { WRIT_MAX_GRANTS_PER_TASK: perTask, WRIT_MAX_GRANTS_PER_TENANT: perTenant } = this.environment;
    const family = grant.parent === undefined ? new Roll() : await this.#familyOf(tx, this.#rootOf(grant));
    const tenant = this.#rollOf(grant.tenant);
    this.#requireRoom(family, perTask, 'This task or schedule');
    this.#requireRoom(tenant, perTenant, 'The tenant');
    this.#admitted.set(grant.id, grant);
    for (const roll of [family, tenant]) roll.add(grant.id, Date.parse(grant.expiresAt));
  }

  #requireRoom(roll: Roll, limit: number, whose: string): void {
    if (roll.size >= limit) this.#reviewSlice(roll);
    if (roll.size >= CROWDED * limit) {
      roll.unreviewed = roll.size;
      this.#crowded.add(roll);
    }
    if (roll.size < limit) return;
    throw new Problem(
      'limit_exceeded',
      `${whose} is at its limit of ${limit} live grants. Revoke some, or wait until they expire.`,
    );
  }

  #rollOf(tenant: string): Roll {
    let roll = this.#tenants.get(tenant);
    if (!roll) this.#tenants.set(tenant, (roll = new Roll()));
    return roll;
  }

  /** A run is a task of its own, but counts towards its schedule, or starting runs would get round the cap. */
  #rootOf(grant: Grant): string {
    const [top = grant] = chainOf(grant, this.view.of(grant.tenant));
    return top.parent ?? top.id;
  }

  /** The roll is listed before the table is read, so it misses nothing that another replica adds meanwhile. */
  async #familyOf(tx: Transaction, root: string): Promise<Roll> {
    const family = this.#families.get(root) ?? { roll: new Roll(), isWhole: false };
    this.#families.set(root, family);
    if (!family.isWhole) {
      for (const row of await tx.query<Pick<Grant, 'id' | 'expiresAt'>>(FAMILY, [root]))
        addOnce(family.roll, row);
      family.isWhole = true;
    }
    return family.roll;
  }

  /** The rolls take turns: one that is not finished goes to the back. */
  #review(): void {
    const deadline = performance.now() + REVIEW_TIME;
    for (const roll of this.#crowded) {
      this.#crowded.delete(roll);
      this.#reviewSlice(roll);
      if (roll.unreviewed > 0 && roll.size > 0) this.#crowded.add(roll);
      if (performance.now() > deadline) return;
    }
  }

  #reviewSlice(roll: Roll): void {
    const now = Date.now();
    roll.review(SLICE, now, (id) => this.#isOver(id, now));
  }

  #isOver(id: string, now: number): boolean {
    const grant = this.view.grant(id);
    if (grant) {
      // A suspended grant may work again, so it keeps its place.
      const { status } = statusOfGrant(grant, this.view.of(grant.tenant), now);
      return status === 'revoked' || status === 'expired';
    }
    // Its transaction may have failed. If it reaches the log after all, it is counted again.
    if (now <= Date.parse(this.#admitted.get(id)?.createdAt ?? '') + MINUTE) return false;
    this.#admitted.delete(id);
    return true;
  }

  #dropExpired(): void {
    const now = Date.now();
    for (const roll of this.#tenants.values()) roll.dropExpired(now);
    for (const { roll } of this.#families.values()) roll.dropExpired(now);
    for (const { id, expiresAt } of this.#admitted.values())
      if (Date.parse(expiresAt) <= now) this.#admitted.delete(id);
  }
}

function addOnce(roll: Roll | undefined, { id, expiresAt }: Pick<Grant, 'id' | 'expiresAt'>): void {
  if (roll && !roll.has(id)) roll.add(id, Date.parse(expiresAt));
}
