import { within } from '#async';
import type { AuthorityView } from '#authority-log';
import { SECOND } from '#contracts';

/** Half of the sending window. An intent whose catch-up takes longer is parked. */
const LONGEST_WAIT = SECOND;

/** The catch-ups of one batch, each of which begins after the batch has arrived. */
export class CatchUps {
  /** By tenant, so that one whose part of the authority log is out of reach stops no other. */
  readonly #begun = new Map<string, Promise<unknown>>();
  readonly #done = new Map<string, number>();

  constructor(private readonly view: AuthorityView) {}

  begin(tenant: string): Promise<unknown> {
    const catchUp =
      this.#begun.get(tenant) ??
      this.view.catchUp([tenant]).then(
        (asOf) => this.#done.set(tenant, asOf),
        () => undefined,
      );
    this.#begun.set(tenant, catchUp);
    return catchUp;
  }

  /** As of when the view is current for each tenant. It leaves out those for which it is not known to be. */
  async of(tenants: string[]): Promise<ReadonlyMap<string, number>> {
    const all = Promise.all(Array.from(new Set(tenants), (tenant) => this.begin(tenant)));
    await within(LONGEST_WAIT, all, () => new Error('late')).catch(() => undefined);
    return this.#done;
  }
}
