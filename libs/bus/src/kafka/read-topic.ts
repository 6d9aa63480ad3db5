import type { Kafka } from 'kafkajs';
import type { BusOptions, Handler } from '../bus.js';
import { withAdmin } from './admin.js';
import { Subscriber } from './subscriber.js';

/** Reads until each partition's last record, which always exists: compaction keeps it, and Writ uses no transactions. */
export async function readTopic(
  kafka: Kafka,
  account: string,
  { topic, since, hasEnough }: { topic: string; since: number; hasEnough: () => boolean },
  handler: Handler,
  options: BusOptions,
): Promise<void> {
  const { starts, ends } = await withAdmin(kafka, [topic], async (admin) => ({
    ends: await admin.fetchTopicOffsets(topic),
    starts: await admin.fetchTopicOffsetsByTimestamp(topic, since),
  }));
  const first = new Map(starts.map(({ partition, offset }) => [partition, Number(offset)]));
  const unread = new Map(
    ends.flatMap(({ partition, high }) =>
      (first.get(partition) ?? 0) < Number(high) ? [[partition, Number(high)]] : [],
    ),
  );
  if (unread.size === 0) return;

  let finish = (): void => undefined;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const take: Handler = async (records) => {
    const wanted = records.filter(({ partition, offset }) => offset < (unread.get(partition) ?? 0));
    if (wanted.length > 0) await handler(wanted);
    for (const { partition, offset } of records)
      if (offset + 1 >= (unread.get(partition) ?? 0)) unread.delete(partition);
    if (hasEnough()) unread.clear();
    if (unread.size === 0) finish();
  };
  const subscriber = new Subscriber(kafka, account, { topic, from: 'start' }, take, options);
  await subscriber.start(first);
  await finished;
  // Not awaited, because stopping waits for the fetch that is under way.
  subscriber.stop().catch(options.onError);
}
