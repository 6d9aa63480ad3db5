import type { Kafka } from 'kafkajs';
import type { KafkaSettings, TopicSpec } from '#contracts';
import type { Bus, BusOptions, Handler, Interest, Message, Place, Subscription } from '../bus.js';
import { ensureTopics, withAdmin } from './admin.js';
import { createClient } from './client.js';
import { quickGzip } from './gzip.js';
import { Publisher } from './publisher.js';
import { readTopic } from './read-topic.js';
import { Subscriber } from './subscriber.js';

export class KafkaBus implements Bus {
  readonly #kafka: Kafka;
  readonly #account: string;
  readonly #publisher: Publisher;
  readonly #subscribers = new Set<Subscriber>();

  constructor(
    settings: KafkaSettings,
    private readonly options: BusOptions,
  ) {
    this.#kafka = createClient(settings);
    this.#account = settings.sasl?.username ?? settings.account ?? 'writ';
    this.#publisher = new Publisher(this.#kafka, options.compresses ? quickGzip() : undefined);
  }

  publish(messages: Message[]): Promise<Place[]> {
    return this.#publisher.publish(messages);
  }

  async subscribe(interest: Interest, handler: Handler): Promise<Subscription> {
    const subscriber = new Subscriber(this.#kafka, this.#account, interest, handler, this.options);
    await subscriber.start();
    this.#subscribers.add(subscriber);
    return {
      stop: async () => {
        if (this.#subscribers.delete(subscriber)) await subscriber.stop();
      },
    };
  }

  read(topic: string, since: number, handler: Handler, hasEnough = () => false): Promise<void> {
    return readTopic(this.#kafka, this.#account, { topic, since, hasEnough }, handler, this.options);
  }

  async partitionCount(topic: string): Promise<number> {
    const { topics } = await withAdmin(this.#kafka, [topic], (admin) =>
      admin.fetchTopicMetadata({ topics: [topic] }),
    );
    return topics.flatMap(({ partitions }) => partitions).length;
  }

  ensureTopics(topics: TopicSpec[], partitions?: number): Promise<void> {
    return ensureTopics(this.#kafka, topics, partitions);
  }

  async close(): Promise<void> {
    const subscribers = [...this.#subscribers];
    this.#subscribers.clear();
    await Promise.all(subscribers.map((subscriber) => subscriber.stop()));
    await this.#publisher.close();
  }
}
