import { Injectable, Optional } from '@nestjs/common';
import { Counter } from 'prom-client';
import type { BusRecord } from '#bus';
import { InvalidInput, Problem, type Erased, type OpenReason } from '#contracts';
import { Keyring } from '#crypto';
import { Database, isRefusedData, type Transaction } from '#database';
import { verifyErased, verifyMessage, type VerifiedMessage } from '#dossier';
import { Events, Log } from '#service';
import { claimedGrant } from './claimed-grant.js';
import { RestoreGuard } from './restore-guard.js';

const BATCH = 250;

const counted = new Counter({
  name: 'writ_records_total',
  help: 'Records taken from the bus.',
  labelNames: ['topic', 'result'],
});

/** Why this record can never be processed, or undefined when the fault may pass, as an outage does. */
function faultOf(error: unknown): OpenReason | undefined {
  if (error instanceof InvalidInput) return { code: 'invalid_request', message: error.message };
  if (error instanceof Problem)
    return error.status < 500 ? { code: error.code, message: error.message } : undefined;
  const isBug = error instanceof TypeError || error instanceof RangeError || isRefusedData(error);
  return isBug
    ? { code: 'internal_error', message: "Writ failed on this record. The service's log says why." }
    : undefined;
}

interface Opened<Item> {
  record: BusRecord;
  item: Item;
}

interface Refused {
  record: BusRecord;
  reason: OpenReason;
}

/**
 * The batch loop that the stages share. When it resolves, each record has been handled or has a dead letter in the
 * outbox. When it rejects, there is an outage, and the bus delivers the records again.
 */
@Injectable()
export class Stage {
  constructor(
    private readonly database: Database,
    private readonly events: Events,
    private readonly keyring: Keyring,
    private readonly log: Log,
    /** Only a service that can recover from a restore has one. */
    @Optional() private readonly pulse?: RestoreGuard,
  ) {}

  /**
   * @param open verifies and parses one record
   * @param handle takes many in one transaction, and must not mind getting one twice
   */
  async run<Item>(
    records: BusRecord[],
    open: (record: BusRecord) => Item | Promise<Item>,
    handle: (items: Item[]) => Promise<unknown>,
  ): Promise<void> {
    this.pulse?.refuseIfGoneBack();
    this.keyring.follow();
    const openFrom = (start: number) =>
      Promise.all(
        records.slice(start, start + BATCH).map(async (record) => {
          try {
            this.keyring.requireInTime(record.value ?? '', record.signature, record.at);
            return { record, item: await open(record) };
          } catch (error) {
            return { record, error };
          }
        }),
      );
    // A series that begins at 1 shows no increase.
    if (records[0]) counted.inc({ topic: records[0].topic, result: 'dead_letter' }, 0);
    let opening = openFrom(0);
    for (let start = 0; start < records.length; start += BATCH) {
      const opened: Opened<Item>[] = [];
      const refused: Refused[] = [];
      for (const each of await opening) {
        if ('error' in each) refused.push(this.#refuse(each.record, each.error));
        else opened.push(each);
      }
      const handling = this.#handle(opened, handle);
      // The next batch is verified while this one is in the database.
      opening = openFrom(start + BATCH);
      await this.#bury([...refused, ...(await handling)]);
    }
  }

  /** For a topic of dossiers. `expect` says what is wrong with one that is genuine but does not belong there. */
  parcels(
    records: BusRecord[],
    expect: (parcel: VerifiedMessage) => true | string,
    handle: (parcels: VerifiedMessage[]) => Promise<unknown>,
  ): Promise<void> {
    const open = ({ value, signature, at }: BusRecord): VerifiedMessage => {
      const parcel = verifyMessage(value, this.keyring);
      // A service that has kept a dossier across a rotation answers for its older documents, by signing the record.
      if (value && signature !== undefined) this.keyring.signerOf(value, signature);
      else
        for (const { signed } of [...parcel.dossier.entries, ...parcel.dossier.summaries])
          this.keyring.requireInTime(signed.payload, signed.signature, at);
      const fits = expect(parcel);
      if (fits !== true) throw new InvalidInput(fits);
      return parcel;
    };
    return this.run(records, open, handle);
  }

  /** For the topic on which audit says what it has erased. */
  erasures(
    records: BusRecord[],
    erase: (tx: Transaction, notices: Erased[]) => Promise<void>,
  ): Promise<void> {
    return this.run(
      records,
      (record) => verifyErased(record, this.keyring),
      (notices) => this.database.transaction((tx) => erase(tx, notices)),
    );
  }

  /** A batch that fails on its data is tried record by record, to find the offender. */
  async #handle<Item>(
    opened: Opened<Item>[],
    handle: (items: Item[]) => Promise<unknown>,
  ): Promise<Refused[]> {
    const [first] = opened;
    if (!first) return [];
    try {
      await handle(opened.map(({ item }) => item));
      this.pulse?.noteWork();
      counted.inc({ topic: first.record.topic, result: 'handled' }, opened.length);
      return [];
    } catch (error) {
      if (opened.length === 1) return [this.#refuse(first.record, error)];
      if (!faultOf(error)) throw error;
      const refused: Refused[] = [];
      for (const one of opened) refused.push(...(await this.#handle([one], handle)));
      return refused;
    }
  }

  #refuse(record: BusRecord, error: unknown): Refused {
    const reason = faultOf(error);
    if (!reason) throw error;
    const { topic, partition, offset } = record;
    if (reason.code === 'internal_error')
      this.log.error('a record cannot be processed', error, { topic, partition, offset });
    return { record, reason };
  }

  async #bury(refused: Refused[]): Promise<void> {
    if (refused.length === 0) return;
    await this.database.transaction((tx) => {
      for (const { record, reason } of refused) {
        const { topic, partition, offset } = record;
        const id = `${topic}/${partition}/${offset}`;
        tx.emit(
          this.events.event({ topic: 'deadLetters' }, 'writ.dead-letter.v1', id, {
            reason,
            topic,
            partition,
            offset,
            grant: claimedGrant(record),
          }),
        );
      }
    });
    for (const { record } of refused) counted.inc({ topic: record.topic, result: 'dead_letter' });
  }
}
