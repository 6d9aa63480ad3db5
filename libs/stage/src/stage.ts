import { Injectable, Optional } from '@nestjs/common';
import { Counter } from 'prom-client';
import { z } from 'zod';
import { giveWayAtTimes } from '#async';
import type { BusRecord } from '#bus';
import {
  Erased,
  InvalidInput,
  orInvalid,
  parseOwnJson,
  Problem,
  Uuid,
  type OpenReason,
  type Service,
} from '#contracts';
import { Keyring, readSignature } from '#crypto';
import { Database, isRefusedData, type Transaction } from '#database';
import { verifyMessage, type VerifiedMessage } from '#dossier';
import { Events, Log } from '#service';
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

const Carried = z.object({ dossier: z.object({ intent: z.object({ signature: z.string() }) }) });

/** The grant that a refused record claims to be under. Its dead letter finds the tenant by that. */
function claimedGrant({ value, signature }: BusRecord): string | undefined {
  const grantOf = (jws: () => string | undefined): string | undefined =>
    Uuid.safeParse(orInvalid(() => readSignature(jws()).kid)).data;
  return (
    grantOf(() => signature) ??
    grantOf(() => Carried.safeParse(parseOwnJson(String(value))).data?.dossier.intent.signature)
  );
}

/** Reads a dossier's record, and refuses what a key signed after it was retired. @throws InvalidInput */
export function verifyRecord({ value, signature, at }: BusRecord, keyring: Keyring): VerifiedMessage {
  const message = verifyMessage(value, keyring);
  if (value && signature !== undefined) {
    // A service that kept a dossier across a key rotation vouches for its older documents by signing the record.
    keyring.signerOf(value, signature);
    keyring.requireInTime(value, signature, at);
  } else
    for (const { signed } of [...message.dossier.entries, ...message.dossier.summaries])
      keyring.requireInTime(signed.payload, signed.signature, at);
  return message;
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
    @Optional() private readonly restoreGuard?: RestoreGuard,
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
    this.restoreGuard?.refuseIfGoneBack();
    this.keyring.follow();
    const openOne = async (record: BusRecord) => {
      try {
        this.keyring.requireInTime(record.value ?? '', record.signature, record.at);
        return { record, item: await open(record) };
      } catch (error) {
        return { record, error };
      }
    };
    const openFrom = async (start: number) => {
      const [opening, giveWay] = [[] as ReturnType<typeof openOne>[], giveWayAtTimes()];
      for (const record of records.slice(start, start + BATCH)) {
        // Another tenant's batch may be waiting for the thread.
        await giveWay();
        opening.push(openOne(record));
      }
      return Promise.all(opening);
    };
    // Prometheus sees no increase in a series that first appears at 1, so the series starts at 0.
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
      await this.#deadLetter([...refused, ...(await handling)]);
    }
  }

  /** For a topic of dossiers. `expect` says what is wrong with one that is genuine but does not belong there. */
  dossiers(
    records: BusRecord[],
    expect: (message: VerifiedMessage) => true | string,
    handle: (messages: VerifiedMessage[]) => Promise<unknown>,
  ): Promise<void> {
    const open = (record: BusRecord): VerifiedMessage => {
      const message = verifyRecord(record, this.keyring);
      const fits = expect(message);
      if (fits !== true) throw new InvalidInput(fits);
      return message;
    };
    return this.run(records, open, handle);
  }

  /** For a topic of notices: signed messages that are not dossiers, and that only one service may send. */
  notices<Content>(
    records: BusRecord[],
    author: Service | Service[],
    schema: z.ZodType<Content>,
    handle: (notices: Content[]) => Promise<unknown>,
  ): Promise<void> {
    return this.run(records, (record) => this.keyring.readFrom(author, schema, record), handle);
  }

  /** For the topic on which audit says what it has erased. */
  erasures(
    records: BusRecord[],
    erase: (tx: Transaction, notices: Erased[]) => Promise<void>,
  ): Promise<void> {
    return this.notices(records, 'audit', Erased, (notices) =>
      this.database.transaction((tx) => erase(tx, notices)),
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
      this.restoreGuard?.noteWork();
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

  async #deadLetter(refused: Refused[]): Promise<void> {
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
