import type { Acl, KafkaSettings } from '#contracts';
import type { Cluster } from './kafka/inspect.js';

export type { Cluster };

/** Adds the ACLs, as a Kafka account that may alter the cluster. */
export async function grantAcls(settings: KafkaSettings, acls: Acl[]): Promise<void> {
  const { createAcls } = await import('./kafka/admin.js');
  const { createClient } = await import('./kafka/client.js');
  await createAcls(createClient(settings), acls);
}

/** Has the broker stamp each record's time, on topics that an earlier release made too. */
export async function useBrokerTime(settings: KafkaSettings, prefix: string): Promise<void> {
  const { ensureSetting } = await import('./kafka/inspect.js');
  const { createClient } = await import('./kafka/client.js');
  await ensureSetting(createClient(settings), prefix, 'message.timestamp.type', 'LogAppendTime');
}

/** As an account that may describe the cluster and the topics' settings. It changes nothing. */
export async function inspectCluster(settings: KafkaSettings, prefix: string, acls: Acl[]): Promise<Cluster> {
  const { inspect } = await import('./kafka/inspect.js');
  const { createClient } = await import('./kafka/client.js');
  return inspect(createClient(settings), prefix, acls);
}
