import type { AuditRecord, Consent, Effect, Spent } from '#contracts';
import { take } from '#domain';

/** A call that had no effect gets its charge back. */
export const isCharged = ({ outcome }: AuditRecord): boolean =>
  outcome?.status !== 'failed' && outcome?.status !== 'denied';

/** What would have been left of the consents that people gave, had nobody been observed. */
export class Spending {
  readonly #spent = new Map<string, Spent>();

  /** @param before what a consent had spent before the first call that is read */
  constructor(private readonly before: (consent: Consent, inSandbox: boolean) => Promise<Spent>) {}

  /** Spends the first of these that has enough left, as `approvals` would. Returns whether one had. */
  async spend(consents: Consent[], record: AuditRecord, effect: Effect | undefined): Promise<boolean> {
    const { sandbox = false } = record;
    for (const consent of consents) {
      const { id, limits } = consent;
      if (limits.calls === undefined && !limits.spend) return true;
      const key = `${id} ${sandbox}`;
      const earlier = this.#spent.get(key) ?? (await this.before(consent, sandbox));
      const spent = take(earlier, effect?.money, limits);
      this.#spent.set(key, spent && isCharged(record) ? spent : earlier);
      if (spent) return true;
    }
    return false;
  }
}
