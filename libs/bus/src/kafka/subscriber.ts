import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Consumer, EachBatchPayload, Kafka } from 'kafkajs';
import { Loop, retryForever } from '#async';
import { SECOND, SIGNATURE_HEADER } from '#contracts';
import type { BusOptions, Handler, Interest, Subscription } from '../bus.js';
import { withAdmin } from './admin.js';
import { isElecting, translate } from './client.js';
import { Inbox } from './inbox.js';

const HEARTBEAT_INTERVAL = 1.5 * SECOND;
/** A reader with no group has a long session, and no rebalance to hear of. */
const LONE_HEARTBEAT_INTERVAL = 6 * SECOND;
const MEBIBYTE = 2 ** 20;
const COMMIT_INTERVAL = SECOND;
const ELECTION_TIME = 30 * SECOND;
/** Joining can succeed where every fetch fails, as it does without the right to read. */
const REJOIN_DELAY = SECOND / 2;

/** One subscription, which outlives the kafkajs consumers that serve it. */
export class Subscriber implements Subscription {
  readonly #stopping = new AbortController();
  /**
   * Where "now" was in each partition. It is kept after it is committed, as kafkajs's first fetch may miss the
   * commit.
   */
  readonly #first = new Map<number, number>();
  readonly #inbox: Inbox;
  readonly #committer: Loop;
  #consumer: Consumer | undefined;
  #rejoining: Promise<void> = Promise.resolve();

  constructor(
    private readonly kafka: Kafka,
    private readonly account: string,
    private readonly interest: Interest,
    handler: Handler,
    private readonly options: BusOptions,
  ) {
    this.#inbox = new Inbox(handler, options.onError, interest.partiesOf !== undefined);
    this.#committer = new Loop(COMMIT_INTERVAL, () => this.#commit(), this.#onCommitError);
  }

  /** @param offsets where a reader with no group begins, by partition */
  async start(offsets = new Map<number, number>()): Promise<void> {
    for (const [partition, offset] of offsets) this.#inbox.add(partition, [], [], offset);
    const deadline = performance.now() + ELECTION_TIME;
    const begin = async (): Promise<void> => {
      if (this.interest.from === 'now') await this.#startAtEnd();
      await this.#join();
    };
    await retryForever(begin, (error) => {
      if (!isElecting(error) || performance.now() > deadline) throw error;
    });
    this.#committer.start();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#rejoining;
    await this.#inbox.close();
    await this.#committer.stop();
    await this.#commit().catch(this.#onCommitError);
    await this.#consumer?.disconnect();
  }

  /** A commit is refused whenever a replica joins or leaves. That costs a redelivery at most, and is no fault. */
  readonly #onCommitError = (error: unknown): void => {
    if (!isElecting(error)) this.options.onError(error);
  };

  get #groupId(): string {
    return `${this.account}.${this.interest.group ?? `reader-${randomUUID()}`}`;
  }

  /** Fixes "now" before joining. kafkajs would look it up at its first fetch, after `subscribe` has resolved. */
  #startAtEnd(): Promise<void> {
    const { topic, group } = this.interest;
    return withAdmin(this.kafka, [topic], async (admin) => {
      const ends = await admin.fetchTopicOffsets(topic);
      const [resumed] =
        group === undefined ? [] : await admin.fetchOffsets({ groupId: this.#groupId, topics: [topic] });
      for (const { partition, high } of ends) {
        const committed = resumed?.partitions.find((known) => known.partition === partition)?.offset ?? '-1';
        if (committed !== '-1') continue;
        this.#first.set(partition, Number(high));
        this.#inbox.add(partition, [], [], Number(high));
      }
    });
  }

  async #join(): Promise<void> {
    const { topic, group, partiesOf } = this.interest;
    const consumer = this.kafka.consumer({
      groupId: this.#groupId,
      allowAutoTopicCreation: false,
      sessionTimeout: group === undefined ? 30 * SECOND : 6 * SECOND,
      rebalanceTimeout: 8 * SECOND,
      heartbeatInterval: group === undefined ? LONE_HEARTBEAT_INTERVAL : HEARTBEAT_INTERVAL,
      maxWaitTimeInMs: this.options.fetchWait ?? SECOND,
      maxBytesPerPartition: partiesOf ? 4 * MEBIBYTE : MEBIBYTE / 2,
      retry: {
        retries: 5,
        initialRetryTime: 100,
        maxRetryTime: SECOND,
        restartOnFailure: () => Promise.resolve(false),
      },
    });
    // `run` resolves even when joining failed, so only these events tell.
    const joined = new Promise<void>((resolve, reject) => {
      consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
        // Not for a group: another member may have gone further, so it resumes from its commits.
        if (group === undefined) {
          for (const [partition, offset] of this.#inbox.uncommitted())
            consumer.seek({ topic, partition, offset: String(offset) });
        } else this.#inbox.keepOnly(payload.memberAssignment[topic] ?? []);
        resolve();
      });
      consumer.on(consumer.events.CRASH, ({ payload }) => {
        reject(payload.error);
        if (this.#consumer === consumer) this.#rejoin(payload.error);
      });
    });
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [topic], fromBeginning: true });
      const eachBatch = (payload: EachBatchPayload) => this.#deliver(payload);
      await Promise.all([
        joined,
        consumer.run({ autoCommit: false, partitionsConsumedConcurrently: 16, eachBatch }),
      ]);
      this.#consumer = consumer;
    } catch (error) {
      await consumer.disconnect();
      throw translate(error, [topic]);
    }
  }

  #rejoin(cause: unknown): void {
    const { signal } = this.#stopping;
    this.#consumer = undefined;
    if (signal.aborted) return;
    this.options.onError(translate(cause, [this.interest.topic]));
    this.#rejoining = setTimeout(REJOIN_DELAY, undefined, { signal })
      .then(() => retryForever(() => this.#join(), this.options.onError, signal))
      .catch(() => undefined);
  }

  async #deliver(payload: EachBatchPayload): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    const records = messages
      .map(({ offset, key, value, headers, timestamp }) => ({
        topic,
        partition,
        offset: Number(offset),
        key: key?.toString(),
        value,
        signature: headers?.[SIGNATURE_HEADER]?.toString(),
        at: Number(timestamp),
      }))
      .filter(({ offset }) => offset >= (this.#first.get(partition) ?? 0));
    this.#stopping.signal.throwIfAborted();
    const parties = await this.interest.partiesOf?.(records);
    this.#inbox.add(partition, records, parties, Number(payload.batch.lastOffset()) + 1);
    if (this.interest.gather) await setTimeout(this.interest.gather);
    if (this.#inbox.hasRoom(partition)) return;

    // kafkajs sends no heartbeat during a batch. A failed one means a rebalance, which a full inbox must not hold up.
    let heart: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      heart = setInterval(() => void payload.heartbeat().catch(reject), HEARTBEAT_INTERVAL);
      this.#inbox.whenRoom(partition, resolve);
    }).finally(() => clearInterval(heart));
  }

  async #commit(): Promise<void> {
    const { topic, group } = this.interest;
    const due = this.#inbox.uncommitted();
    if (group === undefined || due.length === 0 || !this.#consumer) return;
    await this.#consumer.commitOffsets(
      due.map(([partition, offset]) => ({ topic, partition, offset: String(offset) })),
    );
    this.#inbox.committed(due);
  }
}
