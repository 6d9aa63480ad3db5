import type { TopicSpec } from '#contracts';

export interface Message {
  topic: string;
  key?: string | undefined;
  /** Left out, it follows from the key. */
  partition?: number | undefined;
  /** Null is a tombstone. */
  value: string | Buffer | null;
  signature?: string | undefined;
}

export interface Place {
  topic: string;
  partition: number;
  offset: number;
}

/** A record as it was published, byte for byte. */
export interface BusRecord extends Place {
  key?: string | undefined;
  value: Buffer | null;
  signature: string | undefined;
  /** When it was published, by the bus's clock. */
  at: number;
}

export interface Interest {
  topic: string;
  /**
   * A group's members share the records, and it resumes where it left off. Without one, the subscriber gets
   * every record once, and leaves no trace.
   */
  group?: string | undefined;
  /** Where to begin when there is nothing to resume. */
  from: 'start' | 'now';
  /**
   * Says whose each record is. The subscriber then reads ahead, and the parties take turns: records keep their order
   * only within a party, and the handler may have batches of several parties at once. It must not reject.
   */
  partiesOf?: ((records: BusRecord[]) => Promise<string[]> | string[]) | undefined;
  /** How many milliseconds to let records gather after a fetch that brought some. At most a second. */
  gather?: number | undefined;
}

/** Called with one batch at a time, unless the interest has `partiesOf`. If it rejects, it gets those records again, and none after them. */
export type Handler = (records: BusRecord[]) => Promise<void>;

export interface Subscription {
  /** Resolves once the batch under way has finished. */
  stop(): Promise<void>;
}

/** Delivery is at least once, and in order within a partition. */
export interface Bus {
  /** Resolves once every message is durable, with the first place that it wrote to in each partition. */
  publish(messages: Message[]): Promise<Place[]>;
  /** Resolves once nothing published later can be missed. From then on it reconnects by itself. */
  subscribe(interest: Interest, handler: Handler): Promise<Subscription>;
  /** Resolves once the handler has had what the topic holds now, from that time on, or once it `hasEnough`. It leaves no trace. */
  read(topic: string, since: number, handler: Handler, hasEnough?: () => boolean): Promise<void>;
  partitionCount(topic: string): Promise<number>;
  /** Creates those that are missing, and resolves once all can be written to. */
  ensureTopics(topics: TopicSpec[], partitions?: number): Promise<void>;
  close(): Promise<void>;
}

export type Publisher = Pick<Bus, 'publish'>;

export interface BusOptions {
  /** Hears of faults that the bus is already retrying. */
  onError: (error: unknown) => void;
  /** Compresses what it publishes to Kafka, with gzip, which every client can read. */
  compresses?: boolean;
  /** How long a fetch from Kafka waits for records. A longer wait costs less when idle, and delays a stop or a rebalance. */
  fetchWait?: number;
}

/** The account lacks the right, so trying again will not help. */
export class NotPermitted extends Error {}
