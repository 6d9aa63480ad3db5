import { existsSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { SERVICES, Topics } from '#contracts';
import { patiently } from '../patiently.js';
import { harm } from './steps.js';

const topics = new Topics();
const AUTHORITY = topics.shared('authority');

const connected = (what, make, work) =>
  patiently(what, async () => {
    const client = make();
    await client.connect();
    return work(client).finally(() => client.disconnect());
  });

const asAdmin = ({ kafka }, what, work) => connected(what, () => kafka.admin(), work);

/** The service's consumer groups, each with the topic that it is named after. */
async function groupsOf(deployment, service) {
  const { groups } = await asAdmin(deployment, 'listing groups', (admin) => admin.listGroups());
  return groups
    .flatMap(({ groupId }) => {
      const key = new RegExp(`\\.${service}-(\\w+)$`).exec(groupId)?.[1];
      return key ? { groupId, topic: topics.shared(key) } : [];
    })
    .sort((a, b) => a.groupId.localeCompare(b.groupId));
}

export const LEADER_FAULTS = ['kill', 'freeze'].flatMap((how) =>
  ['authority', 'intents', 'issued'].map((key) => ({
    name: `${how} a leader of ${key}`,
    async inject({ deployment, dice }) {
      const metadata = await asAdmin(deployment, 'finding a leader', (admin) =>
        admin.fetchTopicMetadata({ topics: [topics.shared(key)] }),
      );
      const post = deployment.processes.named('kafka')[dice.pick(metadata.topics[0].partitions).leader - 1];
      // Long enough to be deposed, so that it wakes as a leader that no longer is one.
      await (how === 'kill'
        ? harm(post, how, dice)
        : post.freeze(() => setTimeout(dice.between(7000, 14_000))));
    },
  })),
);

/** A stranger joins a group, takes partitions, commits nothing, and leaves. */
export const REBALANCE_FAULTS = SERVICES.map((service) => ({
  name: `rebalance ${service}`,
  async inject({ deployment, dice }) {
    const { groupId, topic } = dice.pick(await groupsOf(deployment, service));
    const retry = { restartOnFailure: async () => false };
    const stranger = () =>
      deployment.kafka.consumer({
        groupId,
        sessionTimeout: 6000,
        rebalanceTimeout: 8000,
        heartbeatInterval: 1000,
        maxWaitTimeInMs: 500,
        retry,
      });
    await connected('joining a group', stranger, async (consumer) => {
      await consumer.subscribe({ topics: [topic] });
      await consumer.run({ autoCommit: false, eachBatch: async () => {} });
      await setTimeout(dice.between(500, 3000));
    });
  },
}));

/** Kafka moves only an empty group's offsets, so both replicas are down meanwhile. */
export const REWIND_FAULTS = SERVICES.map((service) => ({
  name: `rewind ${service}'s offsets`,
  async inject({ deployment, dice }) {
    const groups = await groupsOf(deployment, service);
    const back = dice.between(100, 600);
    const rewind = async () => {
      for (const { groupId, topic } of groups) {
        await asAdmin(deployment, 'rewinding', async (admin) => {
          const [committed] = await admin.fetchOffsets({ groupId, topics: [topic] });
          const partitions = committed.partitions.map(({ partition, offset }) => ({
            partition,
            offset: String(Math.max(0, offset - back)),
          }));
          await admin.setOffsets({ groupId, topic, partitions });
        });
      }
    };
    let rewinding;
    await Promise.all(
      deployment.processes.named(service).map((post) => post.kill(() => (rewinding ??= rewind()))),
    );
  },
}));

/** The authority log's first records, which hold rights that users have since lost. */
export function firstAuthorityRecords(deployment) {
  const reader = () => deployment.kafka.consumer({ groupId: 'faults-first-records', maxWaitTimeInMs: 200 });
  return connected('reading the authority log', reader, async (consumer) => {
    const ends = await asAdmin(deployment, 'the ends', (admin) => admin.fetchTopicOffsets(AUTHORITY));
    const unread = new Map(ends.map(({ partition, high }) => [partition, high - 1]));
    const records = [];
    await consumer.subscribe({ topics: [AUTHORITY], fromBeginning: true });
    const eachMessage = async ({ partition, message: { key, value, headers, offset } }) => {
      if (value?.length && JSON.parse(value).version === 1) records.push({ partition, key, value, headers });
      if (Number(offset) >= unread.get(partition)) unread.delete(partition);
    };
    await consumer.run({ autoCommit: false, eachMessage });
    while (unread.size > 0) await setTimeout(50);
    return records;
  });
}

function configure(deployment, changes) {
  const { config } = topics.sharedSpecs().find(({ name }) => name === AUTHORITY);
  const configEntries = Object.entries({ ...config, ...changes }).map(([name, value]) => ({ name, value }));
  const resources = [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: AUTHORITY, configEntries }];
  return asAdmin(deployment, 'configuring', (admin) =>
    admin.alterConfigs({ validateOnly: false, resources }),
  );
}

/** By each broker's own note of how far it has cleaned. */
const isCompactedPast = ({ brokers }, written) =>
  brokers.every(({ folder }) => {
    const file = `${folder}/data/cleaner-offset-checkpoint`;
    const lines = existsSync(file)
      ? readFileSync(file, 'utf8')
          .split('\n')
          .map((line) => line.split(' '))
      : [];
    return written.every(({ partition, baseOffset }) =>
      lines.some(
        ([topic, part, offset]) =>
          topic === AUTHORITY && Number(part) === partition && offset - baseOffset > 100,
      ),
    );
  });

/** Old changes arrive again, as from a slow outbox. The log is compacted, and the deciders rebuild their views from it. */
export const COMPACTION_FAULTS = [
  {
    name: 'compact the authority log, and restart policy and dispatch',
    async inject({ deployment, firstRecords, dice }) {
      const producer = () =>
        deployment.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      const written = await connected('a late duplicate', producer, (client) =>
        client.send({ topic: AUTHORITY, messages: firstRecords }),
      );
      await configure(deployment, {
        'min.compaction.lag.ms': '0',
        'segment.ms': '1000',
        'min.cleanable.dirty.ratio': '0',
      });
      await patiently('compaction', async () => {
        if (!isCompactedPast(deployment, written)) throw new Error('The cleaner has not got there.');
      });
      await configure(deployment, {});
      const deciders = ['policy', 'dispatch'].flatMap((name) => deployment.processes.named(name));
      await Promise.all(deciders.map((post) => harm(post, 'kill', dice)));
    },
  },
];
