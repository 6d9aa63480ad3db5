import type { z } from 'zod';
import type { Bus, BusRecord, Interest, Place, Subscription } from '#bus';
import {
  CloudEvent,
  decodeText,
  InvalidInput,
  orInvalid,
  parseOwnJson,
  Topics,
  validate,
  type TopicRule,
} from '#contracts';
import { readSignature, type Keyring } from '#crypto';
import { ServiceKeys } from './service-keys.js';

/** A record that is unreadable, or is not signed by its topic's owner for this tenant. It is never delivered. */
export interface Forgery extends Place {
  reason: string;
}

export interface ReaderSettings {
  /** Where Writ's public keys are fetched from. */
  url: string;
  /** The caller opens it, and closes it. */
  bus: Bus;
  tenant: string;
  topicPrefix?: string | undefined;
  /** Left out, each forgery becomes a process warning. */
  onForged?: ((forgery: Forgery) => void) | undefined;
}

export interface VerifiedEvent<Data> {
  type: string;
  id: string;
  time: string;
  data: Data;
}

/** What a topic holds: who signs it, and the schema of each type that this release knows. */
export interface Stream<Data> {
  rule: TopicRule;
  types: Record<string, z.ZodType<Data>>;
}

const warn = ({ topic, partition, offset, reason }: Forgery): void =>
  process.emitWarning(`Ignored record ${partition}/${offset} of ${topic}: ${reason}`, 'WritForgery');

const kidsOf = (records: BusRecord[]): string[] =>
  records.flatMap(({ signature }) => {
    const read = orInvalid(() => readSignature(signature));
    return read instanceof InvalidInput ? [] : [read.kid];
  });

/** Reads one tenant's topics, and lets through only what the topic's owner signed for that tenant. */
export class EventReader {
  readonly topics: Topics;
  readonly #keys: ServiceKeys;

  constructor(private readonly settings: ReaderSettings) {
    this.topics = new Topics(settings.topicPrefix);
    this.#keys = new ServiceKeys(settings.url);
  }

  async read<Data>(
    stream: Stream<Data>,
    interest: Interest,
    deliver: (event: VerifiedEvent<Data>) => void | Promise<void>,
  ): Promise<Subscription> {
    const { bus, onForged = warn } = this.settings;
    // A wrong address fails here, and not silently at the first event.
    await this.#keys.covering([]);
    return bus.subscribe(interest, async (records) => {
      const keyring = await this.#keys.covering(kidsOf(records));
      for (const record of records) {
        const { topic, partition, offset } = record;
        const event = orInvalid(() => this.#verify(record, stream, keyring));
        if (event instanceof InvalidInput) onForged({ topic, partition, offset, reason: event.message });
        else if (event) await deliver(event);
      }
    });
  }

  #verify<Data>(record: BusRecord, stream: Stream<Data>, keyring: Keyring): VerifiedEvent<Data> | undefined {
    if (!record.value) throw new InvalidInput('it has no value');
    const signer = keyring.signerOf(record.value, record.signature);
    keyring.requireInTime(record.value, record.signature, record.at);
    if (!stream.rule.writers.includes(signer)) {
      throw new InvalidInput(`it is signed by ${signer}, which does not own this topic`);
    }
    const { type, id, time, tenant, data } = validate(CloudEvent, parseOwnJson(decodeText(record.value)));
    if (tenant !== this.settings.tenant) throw new InvalidInput('it belongs to another tenant');
    const schema = Object.hasOwn(stream.types, type) ? stream.types[type] : undefined;
    return schema && { type, id, time, data: validate(schema, data) };
  }
}
