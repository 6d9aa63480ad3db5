import { setTimeout } from 'node:timers/promises';
import kafkajs, {
  type CompressionTypes,
  type Kafka,
  type Producer,
  type RecordMetadata,
  type TopicMessages,
} from 'kafkajs';
import { groupBy } from '#async';
import { SECOND } from '#contracts';
import type { Message, Place } from '../bus.js';
import { isMissingTopic, translate } from './client.js';
import { headersOf } from './headers.js';

/** Under a broker's default limit for one batch. A larger message goes alone. */
const REQUEST_BYTES = 900_000;
const RECORD_OVERHEAD = 400;
/** One call alone is not compressed: that would cost it time, and where calls come singly, disk is no concern. */
const WORTH_COMPRESSING = 12_000;
const TRIES = 3;
const RETRY_DELAY = 50;

function* requestsOf(messages: Message[]): Generator<Message[]> {
  let request: Message[] = [];
  let bytes = 0;
  for (const message of messages) {
    const size =
      Buffer.byteLength(message.value ?? '') + Buffer.byteLength(message.key ?? '') + RECORD_OVERHEAD;
    if (bytes + size > REQUEST_BYTES && request.length > 0) {
      yield request;
      [request, bytes] = [[], 0];
    }
    request.push(message);
    bytes += size;
  }
  if (request.length > 0) yield request;
}

const byTopic = (messages: Message[]): TopicMessages[] =>
  [...groupBy(messages, ({ topic }) => topic)].map(([topic, group]) => ({
    topic,
    messages: group.map((message) => {
      const { key, value, partition } = message;
      return { key, value, partition, headers: headersOf(message) };
    }),
  }));

/**
 * Each try sends the whole request. kafkajs's own retry passes over the brokers that have answered, and so loses the
 * records of a partition that one of them has just taken over.
 */
async function write(
  producer: Producer,
  request: Message[],
  codec: CompressionTypes | undefined,
  tries = 1,
): Promise<Place[]> {
  const size = request.reduce((sum, { value }) => sum + (value?.length ?? 0), 0);
  const compression = size < WORTH_COMPRESSING ? undefined : codec;
  let written: RecordMetadata[];
  try {
    written = await producer.sendBatch({
      acks: -1,
      timeout: 8 * SECOND,
      compression,
      topicMessages: byTopic(request),
    });
  } catch (error) {
    if (tries === TRIES || (error as Error).name !== 'KafkaJSNumberOfRetriesExceeded') throw error;
    await setTimeout(tries * RETRY_DELAY);
    return write(producer, request, codec, tries + 1);
  }
  const places = written.map(({ topicName: topic, partition, baseOffset }) => ({
    topic,
    partition,
    offset: Number(baseOffset),
  }));
  // kafkajs drops a record for a partition that it does not know, and says nothing.
  for (const { topic, partition } of request) {
    if (
      partition !== undefined &&
      !places.some((place) => place.topic === topic && place.partition === partition)
    )
      throw new Error(`The topic ${topic} has no partition ${partition}.`);
  }
  return places;
}

/** A producer, how many sends are using it, and the topics that it has been given. */
interface SharedProducer {
  producer: Producer;
  connected: Promise<void>;
  sends: number;
  topics: Set<string>;
}

export class Publisher {
  #shared: SharedProducer | undefined;

  constructor(
    private readonly kafka: Kafka,
    private readonly codec?: CompressionTypes,
  ) {}

  async publish(messages: Message[]): Promise<Place[]> {
    const topics = [...new Set(messages.map(({ topic }) => topic))];
    const shared = (this.#shared ??= this.#open());
    for (const topic of topics) shared.topics.add(topic);
    try {
      return await this.#send(shared, messages).catch((error: unknown) => {
        // The missing topic may be one that another publish gave this producer. A fresh producer tells which.
        if (isMissingTopic(error) && shared.topics.size > topics.length)
          return this.#send(this.#open(), messages);
        throw error;
      });
    } catch (error) {
      throw translate(error, topics);
    }
  }

  async #send(shared: SharedProducer, messages: Message[]): Promise<Place[]> {
    shared.sends++;
    try {
      await shared.connected;
      const places: Place[] = [];
      for (const request of requestsOf(messages))
        places.push(...(await write(shared.producer, request, this.codec)));
      return places;
    } catch (error) {
      // A producer that has met a deleted topic fails every later metadata request, so none outlives a failure.
      if (this.#shared === shared) this.#shared = undefined;
      throw error;
    } finally {
      if (--shared.sends === 0 && this.#shared !== shared)
        shared.producer.disconnect().catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    const shared = this.#shared;
    this.#shared = undefined;
    if (shared?.sends === 0) await shared.producer.disconnect();
  }

  #open(): SharedProducer {
    // Not idempotent: kafkajs's idempotent producer can acknowledge a record that it lost.
    const producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      retry: { retries: 0 },
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    return { producer, connected: producer.connect(), sends: 0, topics: new Set() };
  }
}
