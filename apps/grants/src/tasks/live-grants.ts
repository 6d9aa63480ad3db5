import { Inject, Injectable } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import { MINUTE, Problem, SECOND, type Grant } from '#contracts';
import { chainOf, statusOfGrant } from '#domain';
import { ENVIRONMENT, Lifecycle, type ServiceEnvironment } from '#service';

/** How many grants a sweep checks each second. Checking a million at once would hold up a revocation. */
const SLICE = 10_000;

/** Caps the live grants. It counts from the view, so it costs no query. */
@Injectable()
export class LiveGrants {
  readonly #live = new Map<string, { grant: Grant; root: string }>();
  readonly #byTenant = new Map<string, number>();
  readonly #byRoot = new Map<string, number>();
  #cursor = this.#live.values();

  constructor(
    private readonly view: AuthorityView,
    @Inject(ENVIRONMENT) private readonly environment: ServiceEnvironment,
    lifecycle: Lifecycle,
  ) {
    view.onChange(({ change }) => {
      if (change.kind === 'grant' && Date.now() < Date.parse(change.body.expiresAt)) this.#add(change.body);
    });
    lifecycle.every(SECOND, () => this.#sweep());
  }

  /**
   * Counts a grant before it is stored, so that parallel requests see each other.
   * @throws Problem when there is no room for it
   */
  admit(grant: Grant): void {
    const { WRIT_MAX_GRANTS_PER_TASK: perTask, WRIT_MAX_GRANTS_PER_TENANT: perTenant } = this.environment;
    const refuse = (whose: string, limit: number): Problem =>
      new Problem(
        'limit_exceeded',
        `${whose} is at its limit of ${limit} live grants. Revoke some, or wait until they expire.`,
      );
    if ((this.#byRoot.get(this.#rootOf(grant)) ?? 0) >= perTask)
      throw refuse('This task or schedule', perTask);
    if ((this.#byTenant.get(grant.tenant) ?? 0) >= perTenant) throw refuse('The tenant', perTenant);
    this.#add(grant);
  }

  /** A run is a task of its own, but counts towards its schedule, or starting runs would get round the cap. */
  #rootOf(grant: Grant): string {
    const [top = grant] = chainOf(grant, this.view.of(grant.tenant));
    return top.parent ?? top.id;
  }

  #add(grant: Grant): void {
    if (this.#live.has(grant.id)) return;
    const root = this.#rootOf(grant);
    this.#live.set(grant.id, { grant, root });
    adjust(this.#byTenant, grant.tenant, 1);
    adjust(this.#byRoot, root, 1);
  }

  #sweep(): void {
    const now = Date.now();
    for (let seen = 0; seen < SLICE; seen++) {
      const next = this.#cursor.next();
      if (next.done) return void (this.#cursor = this.#live.values());
      const { grant, root } = next.value;
      if (!this.#isOver(grant, now)) continue;
      this.#live.delete(grant.id);
      adjust(this.#byTenant, grant.tenant, -1);
      adjust(this.#byRoot, root, -1);
    }
  }

  #isOver(grant: Grant, now: number): boolean {
    // Its transaction may have failed. If it reaches the log after all, it is counted again.
    if (!this.view.grant(grant.id)) return now > Date.parse(grant.createdAt) + MINUTE;
    // A suspended grant may work again, so it keeps its place.
    const { status } = statusOfGrant(grant, this.view.of(grant.tenant), now);
    return status === 'revoked' || status === 'expired';
  }
}

function adjust(counts: Map<string, number>, key: string, by: number): void {
  const count = (counts.get(key) ?? 0) + by;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}
