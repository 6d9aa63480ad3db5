import { Inject, Injectable } from '@nestjs/common';
import type { Bus } from '#bus';
import { Topics, type SharedTopicKey } from '#contracts';
import { Database, type Transaction } from '#database';
import type { VerifiedDossier } from '#dossier';
import { BUS } from '#service';
import { Stage } from './stage.js';

/** The dossiers that the bus still holds, for a service whose database was restored. */
@Injectable()
export class PastDossiers {
  constructor(
    @Inject(BUS) private readonly bus: Bus,
    private readonly topics: Topics,
    private readonly stage: Stage,
    private readonly database: Database,
  ) {}

  /** One topic after the other, and a transaction for each batch. */
  async read(
    keys: SharedTopicKey[],
    since: number,
    handle: (tx: Transaction, dossiers: VerifiedDossier[]) => Promise<unknown>,
  ): Promise<void> {
    for (const key of keys) {
      await this.bus.read(this.topics.shared(key), since, (records) =>
        this.stage.dossiers(
          records,
          () => true,
          (messages) =>
            this.database.transaction((tx) =>
              handle(
                tx,
                messages.map(({ dossier }) => dossier),
              ),
            ),
        ),
      );
    }
  }
}
