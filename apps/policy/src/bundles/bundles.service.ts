import { Inject, Injectable } from '@nestjs/common';
import { giveWayAtTimes } from '#async';
import { NotPermitted, type Bus } from '#bus';
import {
  Bundle,
  describePath,
  InvalidInput,
  LIMITS,
  Problem,
  Topics,
  validate,
  type Applied,
  type DryRun,
} from '#contracts';
import { canonicalJson, digestBytes } from '#crypto';
import { Database } from '#database';
import { findBundleFaults, reassignedName } from '#domain';
import { BUS, Log, type Person } from '#service';
import { Activations, activeOf, checkBase, checkObservation, lockActive } from './activations.js';
import { differencesOf, EMPTY_BUNDLE } from './differences.js';
import { HistoryService } from './history.service.js';
import { ProposalsService } from './proposals.service.js';

/** Its RFC 8785 form, made a tool or a rule at a time. */
async function canonicalOf(bundle: Bundle): Promise<string> {
  const giveWay = giveWayAtTimes();
  const sections: string[] = [];
  for (const [name, section] of Object.entries<unknown>(bundle).sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (section === undefined) continue;
    const entries: string[] = [];
    for (const entry of Array.isArray(section) ? (section as unknown[]) : [section]) {
      entries.push(canonicalJson(entry));
      await giveWay();
    }
    sections.push(`"${name}":${Array.isArray(section) ? `[${entries.join()}]` : entries.join()}`);
  }
  return `{${sections.join()}}`;
}

/** Returns the bundle's digest. */
async function check(bundle: Bundle): Promise<string> {
  const canonical = await canonicalOf(bundle);
  if (Buffer.byteLength(canonical) > LIMITS.bundleBytes) {
    throw new Problem('too_large', `With its defaults, the bundle exceeds ${LIMITS.bundleBytes} bytes.`);
  }
  const faults = (await findBundleFaults(bundle, { most: 10 })).map(
    ({ path, message }) => `${describePath(path)}: ${message}`,
  );
  if (faults.length > 0) throw new InvalidInput(faults.join('; '));
  checkObservation(bundle, Date.now());
  return digestBytes(canonical);
}

function checkNames(active: Bundle | undefined, next: Bundle): void {
  const namesIn = ({ tools }: Bundle): string[] => tools.map(({ name }) => name);
  const fault = active && reassignedName(namesIn(active), namesIn(next));
  if (fault !== undefined) throw new InvalidInput(`tools: ${fault}`);
}

@Injectable()
export class BundlesService {
  constructor(
    @Inject(BUS) private readonly bus: Bus,
    private readonly topics: Topics,
    private readonly database: Database,
    private readonly history: HistoryService,
    private readonly activations: Activations,
    private readonly proposals: ProposalsService,
    private readonly log: Log,
  ) {}

  /** Applying the active bundle again keeps its version. Whether a second person must confirm is up to the active bundle, not the new one. */
  async apply(
    { tenant, user }: Person,
    body: Bundle,
    base?: number,
    restores: number | null = null,
  ): Promise<Applied> {
    const candidate = { tenant, digest: await check(body), body, restores };
    await this.#ensureTopics(tenant, body);
    return this.database.transaction(async (tx) => {
      const active = await lockActive(tx, tenant);
      checkBase(active, base);
      checkNames(active?.body, body);
      if (active?.digest === candidate.digest) {
        await this.activations.publish(tx, active);
        return { version: active.version };
      }
      if (active?.body.changes.confirm)
        return { proposal: await this.proposals.propose(tx, active, candidate, user) };
      return {
        version: await this.activations.activate(tx, active, {
          ...candidate,
          appliedBy: user,
          confirmedBy: null,
        }),
      };
    });
  }

  /** Refuses the faults and the stale base that `apply` would, and changes nothing. */
  async dryRun({ tenant }: Person, body: Bundle, base?: number): Promise<DryRun> {
    const digest = await check(body);
    const active = await activeOf(this.database.manager, tenant);
    checkBase(active, base);
    checkNames(active?.body, body);
    return {
      from: active?.version ?? 0,
      differences: await differencesOf(active?.body ?? EMPTY_BUNDLE, body),
      needsConfirmation: active?.body.changes.confirm === true && active.digest !== digest,
    };
  }

  /** The earlier bundle is checked like a new one, since this release may know more faults. */
  async rollback(person: Person, version: number, base?: number): Promise<Applied> {
    const { bundle } = await this.history.version(person.tenant, version);
    return this.apply(person, validate(Bundle, bundle), base, version);
  }

  async #ensureTopics(tenant: string, { integrations }: Bundle): Promise<void> {
    try {
      await this.bus.ensureTopics(
        this.topics.tenantSpecs(
          tenant,
          integrations.map(({ id }) => id),
        ),
      );
    } catch (error) {
      if (error instanceof NotPermitted) {
        throw new Problem(
          'topics_missing',
          "Writ may not create this tenant's topics. Create those that `writ provision` prints, and apply again.",
        );
      }
      this.log.error('topics could not be created', error, { tenant });
      throw new Problem('unavailable', "The tenant's topics could not be created. Try again.");
    }
  }
}
