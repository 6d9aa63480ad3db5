import type { Acl, BusSettings, KafkaSettings } from '#contracts';
import type { Bus, BusOptions } from './bus.js';
import type { Cluster } from './kafka/cluster.js';

export type { Cluster };

/** Loads only the driver that the settings name. Connections open when they are first needed. */
export async function connectBus(settings: BusSettings, options: BusOptions): Promise<Bus> {
  if (settings.bus === 'kafka') {
    const { KafkaBus } = await import('./kafka/kafka-bus.js');
    return new KafkaBus(settings.kafka, options);
  }
  const { EmbeddedBus } = await import('./embedded/embedded-bus.js');
  return new EmbeddedBus(settings.postgres, options);
}

const cluster = () => import('./kafka/cluster.js');

/** Adds the ACLs, as a Kafka account that may alter the cluster. */
export const grantAcls = async (settings: KafkaSettings, acls: Acl[]): Promise<void> =>
  (await cluster()).createAcls(settings, acls);

/** Has the broker stamp each record's time, on topics that an earlier release made too. */
export const useBrokerTime = async (settings: KafkaSettings, prefix: string): Promise<void> =>
  (await cluster()).ensureSetting(settings, prefix, 'message.timestamp.type', 'LogAppendTime');

/** As an account that may describe the cluster and the topics' settings. It changes nothing. */
export const inspectCluster = async (
  settings: KafkaSettings,
  prefix: string,
  acls: Acl[],
): Promise<Cluster> => (await cluster()).inspect(settings, prefix, acls);
