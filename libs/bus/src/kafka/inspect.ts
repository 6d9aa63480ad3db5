import kafkajs, { type AclEntry, type Admin, type Kafka } from 'kafkajs';
import type { Acl } from '#contracts';
import { entryOf, withAdmin } from './admin.js';
import { errorTypes } from './client.js';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ConfigResourceTypes, ResourcePatternTypes } =
  kafkajs;

export interface Cluster {
  /** Each with the fewest replicas that any of its partitions has, and its settings, inherited ones too. */
  topics: { name: string; replicas: number; config: Record<string, string> }[];
  /** Those of the given ACLs that the cluster lacks. Undefined when the cluster has no authorizer. */
  missingAcls: Acl[] | undefined;
}

async function topicsUnder(admin: Admin, prefix: string): Promise<Cluster['topics']> {
  const names = (await admin.listTopics()).filter((name) => name.startsWith(`${prefix}.`));
  if (names.length === 0) return [];
  const { topics } = await admin.fetchTopicMetadata({ topics: names });
  const { resources } = await admin.describeConfigs({
    includeSynonyms: false,
    resources: names.map((name) => ({ type: ConfigResourceTypes.TOPIC, name })),
  });
  const settings = new Map(resources.map(({ resourceName, configEntries }) => [resourceName, configEntries]));
  return topics.map(({ name, partitions }) => ({
    name,
    replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
    config: Object.fromEntries(
      (settings.get(name) ?? []).map((entry) => [entry.configName, entry.configValue]),
    ),
  }));
}

const keyOf = (entry: AclEntry): string =>
  JSON.stringify([
    entry.principal,
    entry.operation,
    entry.resourceType,
    entry.resourcePatternType,
    entry.resourceName,
  ]);

async function missingOf(admin: Admin, wanted: Acl[]): Promise<Cluster['missingAcls']> {
  try {
    const { resources } = await admin.describeAcls({
      resourceType: AclResourceTypes.ANY,
      resourcePatternType: ResourcePatternTypes.ANY,
      operation: AclOperationTypes.ANY,
      permissionType: AclPermissionTypes.ALLOW,
    });
    const held = new Set(
      resources.flatMap((resource) => resource.acls.map((acl) => keyOf({ ...resource, ...acl }))),
    );
    return wanted.filter((acl) => !held.has(keyOf(entryOf(acl))));
  } catch (error) {
    if (errorTypes(error).includes('SECURITY_DISABLED')) return undefined;
    throw error;
  }
}

export const inspect = (kafka: Kafka, prefix: string, acls: Acl[]): Promise<Cluster> =>
  withAdmin(kafka, [], async (admin) => ({
    topics: await topicsUnder(admin, prefix),
    missingAcls: await missingOf(admin, acls),
  }));

/**
 * Gives each topic under the prefix this setting. Kafka replaces all of a topic's own settings, so the others are
 * sent again.
 */
export const ensureSetting = (kafka: Kafka, prefix: string, name: string, value: string): Promise<void> =>
  withAdmin(kafka, [], async (admin) => {
    const topics = (await admin.listTopics()).filter((topic) => topic.startsWith(`${prefix}.`));
    if (topics.length === 0) return;
    const { resources } = await admin.describeConfigs({
      includeSynonyms: false,
      resources: topics.map((topic) => ({ type: ConfigResourceTypes.TOPIC, name: topic })),
    });
    const lacking = resources.filter(
      ({ configEntries }) =>
        !configEntries.some((entry) => entry.configName === name && entry.configValue === value),
    );
    if (lacking.length === 0) return;
    await admin.alterConfigs({
      validateOnly: false,
      resources: lacking.map(({ resourceName, configEntries }) => ({
        type: ConfigResourceTypes.TOPIC,
        name: resourceName,
        configEntries: [
          ...configEntries
            .filter(
              (entry) =>
                entry.configSource === kafkajs.ConfigSource.TOPIC_CONFIG && entry.configName !== name,
            )
            .map((entry) => ({ name: entry.configName, value: entry.configValue })),
          { name, value },
        ],
      })),
    });
  });
