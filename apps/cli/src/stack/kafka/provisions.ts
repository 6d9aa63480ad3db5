import { connectBus, grantAcls } from '#bus';
import { aclsFor, SERVICES, type Acl, type KafkaSettings, type Topics, type TopicSpec } from '#contracts';

export interface Provisions {
  topics: TopicSpec[];
  acls: Acl[];
}

export const sharedProvisions = (topics: Topics): Provisions => ({
  topics: topics.sharedSpecs(),
  acls: SERVICES.flatMap((service) => aclsFor(topics, { kind: 'service', service })),
});

/** Creates what is missing, and changes nothing that exists. */
export async function applyProvisions(
  kafka: KafkaSettings,
  { topics, acls }: Provisions,
  partitions?: number,
): Promise<void> {
  if (acls.length > 0) await grantAcls(kafka, acls);
  const bus = await connectBus({ bus: 'kafka', kafka }, { onError: () => undefined });
  await bus.ensureTopics(topics, partitions).finally(() => bus.close());
}
