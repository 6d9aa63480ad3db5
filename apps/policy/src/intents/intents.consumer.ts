import { Controller } from '@nestjs/common';
import { within } from '#async';
import { authenticate, AuthorityView, catchUpFor } from '#authority-log';
import type { BusRecord } from '#bus';
import { InvalidInput, SECOND } from '#contracts';
import { readSignature } from '#crypto';
import { Consumes, Parties } from '#service';
import { Stage } from '#stage';
import { AdmissionService } from './admission.service.js';
import { IntentScreen } from './intent-screen.js';
import { readCandidate } from './candidate.js';

const WAIT_FOR_GRANTS = SECOND / 4;

@Controller()
export class IntentsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly view: AuthorityView,
    private readonly screen: IntentScreen,
    private readonly admission: AdmissionService,
    parties: Parties,
  ) {
    parties.set('intents', (records) => this.#tenantsOf(records));
  }

  @Consumes('intents')
  async intents(records: BusRecord[]): Promise<void> {
    await catchUpFor(records, this.view);
    await this.stage.run(
      records,
      async (record) => this.screen.check(readCandidate(await authenticate(record, this.view))),
      (candidates) => this.admission.admit(candidates, 'bus'),
    );
  }

  /** Those whose grant is still unknown take their turns as one party, so made-up grants crowd out no tenant. */
  async #tenantsOf(records: BusRecord[]): Promise<string[]> {
    const claimed = records.map((record) => this.#tenantOf(record));
    if (claimed.includes(undefined))
      await within(WAIT_FOR_GRANTS, this.view.catchUp(), () => new Error('late')).catch(() => undefined);
    return records.map((record, index) => claimed[index] ?? this.#tenantOf(record) ?? '');
  }

  #tenantOf(record: BusRecord): string | undefined {
    try {
      return this.view.grant(readSignature(record.signature).kid)?.tenant;
    } catch (error) {
      if (error instanceof InvalidInput) return undefined;
      // Its grant cannot be read yet. It waits in a line that is no tenant's, and whose batch says why.
      return 'unreadable grants';
    }
  }
}
