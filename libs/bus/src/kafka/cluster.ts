import kafkajs, { type AclEntry, type Admin } from 'kafkajs';
import type { Acl, KafkaSettings } from '#contracts';
import { withAdmin } from './admin.js';
import { createClient, errorTypes } from './client.js';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ConfigResourceTypes, ResourcePatternTypes } =
  kafkajs;

export interface Cluster {
  /** Each with the fewest replicas that any of its partitions has, and its settings, inherited ones too. */
  topics: { name: string; replicas: number; config: Record<string, string> }[];
  /** Those of the given ACLs that the cluster lacks. Undefined when the cluster has no authorizer. */
  missingAcls: Acl[] | undefined;
}

/** The settings of each topic under the prefix. */
async function configsUnder(admin: Admin, prefix: string) {
  const resources = (await admin.listTopics())
    .filter((name) => name.startsWith(`${prefix}.`))
    .map((name) => ({ type: ConfigResourceTypes.TOPIC, name }));
  if (resources.length === 0) return [];
  return (await admin.describeConfigs({ includeSynonyms: false, resources })).resources;
}

async function topicsUnder(admin: Admin, prefix: string): Promise<Cluster['topics']> {
  const resources = await configsUnder(admin, prefix);
  if (resources.length === 0) return [];
  const settings = new Map(resources.map(({ resourceName, configEntries }) => [resourceName, configEntries]));
  const { topics } = await admin.fetchTopicMetadata({ topics: [...settings.keys()] });
  return topics.map(({ name, partitions }) => ({
    name,
    replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
    config: Object.fromEntries(
      (settings.get(name) ?? []).map((entry) => [entry.configName, entry.configValue]),
    ),
  }));
}

const OPERATIONS = {
  read: AclOperationTypes.READ,
  write: AclOperationTypes.WRITE,
  create: AclOperationTypes.CREATE,
  describe: AclOperationTypes.DESCRIBE,
};

const entryOf = ({ account, operation, resource, pattern, name }: Acl): AclEntry => ({
  principal: `User:${account}`,
  host: '*',
  permissionType: AclPermissionTypes.ALLOW,
  operation: OPERATIONS[operation],
  resourceType: resource === 'topic' ? AclResourceTypes.TOPIC : AclResourceTypes.GROUP,
  resourcePatternType: pattern === 'literal' ? ResourcePatternTypes.LITERAL : ResourcePatternTypes.PREFIXED,
  resourceName: name,
});

export async function createAcls(settings: KafkaSettings, acls: Acl[]): Promise<void> {
  await withAdmin(createClient(settings), [], (admin) => admin.createAcls({ acl: acls.map(entryOf) }));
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

export const inspect = (settings: KafkaSettings, prefix: string, acls: Acl[]): Promise<Cluster> =>
  withAdmin(createClient(settings), [], async (admin) => ({
    topics: await topicsUnder(admin, prefix),
    missingAcls: await missingOf(admin, acls),
  }));

/**
 * Gives each topic under the prefix this setting. Kafka replaces all of a topic's own settings, so the others are
 * sent again.
 */
export const ensureSetting = (
  settings: KafkaSettings,
  prefix: string,
  name: string,
  value: string,
): Promise<void> =>
  withAdmin(createClient(settings), [], async (admin) => {
    const lacking = (await configsUnder(admin, prefix)).filter(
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
