import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { News, Notice, NOTICE_AUTHORS } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { Deliveries } from './deliveries.js';

const Prompted = z.discriminatedUnion('kind', [...Notice.options, News]);

/** Passes other services' notices and news to the channels. */
@Controller()
export class NoticesConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly view: AuthorityView,
    private readonly keyring: Keyring,
    private readonly deliveries: Deliveries,
  ) {}

  @Consumes('prompted')
  prompted(records: BusRecord[]): Promise<void> {
    const open = (record: BusRecord): Notice | News => {
      // Its kind says which one service may sign it.
      const { kind } = this.keyring.readFrom(Object.values(NOTICE_AUTHORS), Prompted, record);
      return this.keyring.readFrom(kind === 'news' ? 'grants' : NOTICE_AUTHORS[kind], Prompted, record);
    };
    return this.stage.run(records, open, async (notices) => {
      // A stale view would address the recipients of an earlier bundle.
      await this.view.catchUp(notices.map(({ tenant }) => tenant));
      await this.database.transaction((tx) => this.deliveries.enqueue(tx, notices));
    });
  }
}
