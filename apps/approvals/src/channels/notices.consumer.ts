import { Controller } from '@nestjs/common';
import { AuthorityView } from '#authority-log';
import type { BusRecord } from '#bus';
import { decodeText, InvalidInput, Notice, NOTICE_AUTHORS, parseOwnJson, validate } from '#contracts';
import { Keyring } from '#crypto';
import { Database } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { Deliveries } from './deliveries.js';

/** Passes the notices of other services' prompts to the channels. */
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
    const open = ({ value, signature }: BusRecord): Notice => {
      if (!value) throw new InvalidInput('the notice is empty');
      const signer = this.keyring.signerOf(value, signature);
      const notice = validate(Notice, parseOwnJson(decodeText(value)));
      const author = NOTICE_AUTHORS[notice.kind];
      if (signer !== author)
        throw new InvalidInput(`only ${author} may sign a notice of kind ${notice.kind}`);
      return notice;
    };
    return this.stage.run(records, open, async (notices) => {
      // A stale view would address the recipients of an earlier bundle.
      await this.view.catchUp();
      await this.database.transaction((tx) => this.deliveries.enqueue(tx, notices));
    });
  }
}
