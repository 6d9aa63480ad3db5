import { Controller } from '@nestjs/common';
import type { BusRecord } from '#bus';
import { Alert, CloudEvent, DeadLetterEvent, SERVICES, Topics } from '#contracts';
import { Keyring } from '#crypto';
import { Database, type Transaction } from '#database';
import { Consumes } from '#service';
import { Stage } from '#stage';
import { DeadLetterRow } from './alert.entities.js';
import { brokenChain } from './alerts-of.js';
import { AlertsService, uuidOf } from './alerts.service.js';

const Letter = CloudEvent.extend({ data: DeadLetterEvent });

@Controller()
export class AlertsConsumer {
  constructor(
    private readonly stage: Stage,
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly topics: Topics,
    private readonly alerts: AlertsService,
  ) {}

  @Consumes('noticed')
  noticed(records: BusRecord[]): Promise<void> {
    const open = (record: BusRecord) => this.keyring.readFrom(SERVICES, Alert, record);
    return this.stage.run(records, open, (alerts) =>
      this.database.transaction((tx) => this.alerts.raise(tx, alerts)),
    );
  }

  @Consumes('deadLetters')
  deadLetters(records: BusRecord[]): Promise<void> {
    const open = (record: BusRecord) => this.keyring.readFrom(SERVICES, Letter, record);
    return this.stage.run(records, open, (letters) => {
      const rows = letters.flatMap(({ id, time, data }) =>
        data.grant
          ? [{ id: uuidOf(id), grant: data.grant, at: new Date(time), body: { ...data, at: time } }]
          : [],
      );
      return this.database.transaction((tx) => this.#file(tx, rows));
    });
  }

  /** A dossier that does not verify, such as an outcome with no decision, is a broken chain. A bad intent is not. */
  async #file(tx: Transaction, rows: DeadLetterRow[]): Promise<void> {
    const broken = (await tx.writeAll(DeadLetterRow, rows, 'keep')).filter(
      ({ body }) => body.topic !== this.topics.shared('intents'),
    );
    for (const { id, grant, body } of broken) {
      const owners = await tx.query<{ tenant: string }>(
        `SELECT tenant FROM ledger.changes WHERE tenant IN (SELECT tenant FROM audit.tenants) AND kind = 'grant' AND id = $1 AND version = 1`,
        [grant],
      );
      const reason = brokenChain(
        `A dossier under the grant ${grant} was refused on ${body.topic}: ${body.reason.message}.`,
      );
      await this.alerts.raise(
        tx,
        owners.map(({ tenant }) => ({ id, tenant, at: body.at, reason })),
      );
    }
  }
}
