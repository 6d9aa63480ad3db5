import { Injectable } from '@nestjs/common';
import { FairBatcher } from '#async';

/**
 * For work that a tenant can make as long as it likes. A tenant has one step under way however many requests it makes,
 * so it cannot take the database's connections or the process from sealing and from other tenants.
 */
@Injectable()
export class Turns {
  readonly #steps = new FairBatcher<() => Promise<unknown>, unknown>(async ([step]) => step?.(), {
    items: 1,
    bytes: Infinity,
  });

  /** The step must not take a turn itself. */
  take<Value>(tenant: string, step: () => Promise<Value>): Promise<Value> {
    return this.#steps.add(tenant, step, 0) as Promise<Value>;
  }

  /** Makes each value in a turn. A reader that is slow holds none. */
  async *each<Value>(tenant: string, values: AsyncGenerator<Value>): AsyncGenerator<Value> {
    try {
      for (;;) {
        const next = await this.take(tenant, () => values.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      await values.return(undefined);
    }
  }
}
