import type { Admin, Kafka } from 'kafkajs';
import { retryForever } from '#async';
import { SECOND, type TopicSpec } from '#contracts';
import { errorTypes, isMissingTopic, translate } from './client.js';

/** A connection for one job: an admin remembers every topic it was asked about, and fails on a missing one. */
export async function withAdmin<Value>(
  kafka: Kafka,
  topics: string[],
  work: (admin: Admin) => Promise<Value>,
): Promise<Value> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    return await work(admin);
  } catch (error) {
    throw translate(error, topics);
  } finally {
    await admin.disconnect();
  }
}

/** By name, because a listing costs as much as the cluster has topics. */
const allExist = (admin: Admin, topics: string[]): Promise<boolean> =>
  admin.fetchTopicMetadata({ topics }).then(
    () => true,
    (error: unknown) => {
      if (isMissingTopic(error)) return false;
      throw error;
    },
  );

export function ensureTopics(kafka: Kafka, topics: TopicSpec[], partitions = -1): Promise<void> {
  return withAdmin(kafka, [], async (admin) => {
    const names = topics.map(({ name }) => name);
    if (await allExist(admin, names)) return;

    await admin
      .createTopics({
        // On KRaft this wait throws, because a new topic is unknown for a moment.
        waitForLeaders: false,
        topics: topics.map(({ name, config }) => ({
          topic: name,
          numPartitions: partitions,
          configEntries: Object.entries(config).map(([key, value]) => ({ name: key, value })),
        })),
      })
      .catch((error: unknown) => {
        const types = errorTypes(error);
        if (types.length === 0 || types.some((type) => type !== 'TOPIC_ALREADY_EXISTS')) throw error;
      });
    const led = async (): Promise<void> => {
      await admin.fetchTopicMetadata({ topics: names });
      // Metadata names a leader a moment before that leader has made the partition.
      for (const name of names) await admin.fetchTopicOffsets(name);
    };
    await retryForever(led, () => undefined, AbortSignal.timeout(20 * SECOND));
  });
}
