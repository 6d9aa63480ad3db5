import { createRequire } from 'node:module';

interface Metadata {
  topicMetadata: { topic: string }[];
}

interface BrokerPool {
  metadata: Metadata | null;
  metadataExpireAt: number | null;
  refreshMetadataIfNecessary: (this: BrokerPool, topics: string[]) => Promise<void>;
}

// Before each send, kafkajs searches its metadata for every topic that it ever wrote to: quadratic in the tenants.
const { prototype } = createRequire(import.meta.url)('kafkajs/src/cluster/brokerPool.js') as {
  prototype: BrokerPool;
};
const refresh = prototype.refreshMetadataIfNecessary;
const names = new WeakMap<Metadata, Set<string>>();

prototype.refreshMetadataIfNecessary = function (topics) {
  const { metadata } = this;
  if (!metadata) return refresh.call(this, topics);
  const known = names.get(metadata) ?? new Set(metadata.topicMetadata.map(({ topic }) => topic));
  names.set(metadata, known);
  const isFresh = Date.now() <= (this.metadataExpireAt ?? 0) && topics.every((topic) => known.has(topic));
  return isFresh ? Promise.resolve() : refresh.call(this, topics);
};
