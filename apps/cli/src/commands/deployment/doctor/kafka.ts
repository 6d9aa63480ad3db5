import { inspectCluster, type Cluster } from '#bus';
import { isLoopbackHost, KafkaEnvironment, kafkaSettings } from '#config';
import { Topics, validate, type TopicSpec } from '#contracts';
import { sharedProvisions } from '../../../stack/kafka/provisions.js';
import { about, when, type Diagnosis } from './diagnosis.js';

type Topic = Cluster['topics'][number];

const duration = (setting: string | undefined): number => (setting === '-1' ? Infinity : Number(setting));

/** Some settings may be higher than Writ needs. The retention of `issued` may not, since it holds encrypted credentials. */
function isAsNeeded(topic: string, setting: string, actual: string | undefined, needed: string): boolean {
  if (setting === 'segment.ms') return true;
  const mayBeMore = ['retention.ms', 'min.compaction.lag.ms', 'max.message.bytes'].includes(setting);
  const isKeptBriefly = setting === 'retention.ms' && topic.endsWith('.internal.issued');
  return mayBeMore && !isKeptBriefly ? duration(actual) >= duration(needed) : actual === needed;
}

export function diagnoseCluster({ topics, missingAcls }: Cluster, specs: TopicSpec[]): Diagnosis[] {
  const those = (holds: (topic: Topic) => boolean): string[] => topics.filter(holds).map(({ name }) => name);
  const inSync = ({ config }: Topic): number => Number(config['min.insync.replicas']);
  const byName = new Map(topics.map((topic) => [topic.name, topic]));
  const absent = specs.map(({ name }) => name).filter((name) => !byName.has(name));
  const lacking = [...new Set(missingAcls?.map(({ account }) => account))];
  return [
    ...about(absent, 'missing', 'no such topic. Run: writ provision --apply'),
    ...about(lacking, 'missing', 'ACLs are lacking. Run: writ provision --apply'),
    ...when(!missingAcls, 'unsafe', 'The cluster has no authorizer, so every account can read every topic.'),
    ...about(
      those((topic) => inSync(topic) < 2 || topic.replicas < 2),
      'unsafe',
      'losing one broker can lose a revocation or a record. Use 3 replicas, and min.insync.replicas=2.',
    ),
    ...about(
      those((topic) => topic.replicas >= 2 && topic.replicas <= inSync(topic)),
      'note',
      'no replica is to spare, so Writ pauses whenever a broker is down.',
    ),
    ...about(
      those(({ config }) => config['unclean.leader.election.enable'] === 'true'),
      'unsafe',
      'unclean.leader.election.enable must be false.',
    ),
    ...specs.flatMap(({ name, config }) =>
      Object.entries(config).flatMap(([setting, needed]) => {
        const actual = byName.get(name)?.config[setting];
        const isFine =
          !byName.has(name) || setting.startsWith('unclean.') || isAsNeeded(name, setting, actual, needed);
        return when(
          !isFine,
          'unsafe',
          `${name}: ${setting} is ${actual ?? 'unset'}, and Writ needs ${needed}.`,
        );
      }),
    ),
  ];
}

export async function diagnoseKafka(variables: NodeJS.ProcessEnv): Promise<Diagnosis[]> {
  const environment = validate(KafkaEnvironment, variables);
  const settings = kafkaSettings(environment);
  const prefix = environment.WRIT_TOPIC_PREFIX;
  const { topics, acls } = sharedProvisions(new Topics(prefix));
  const hasTls =
    settings.ssl ?? !settings.brokers.some((broker) => isLoopbackHost(broker.replace(/:\d+$/, '')));
  return [
    ...when(!hasTls, 'unsafe', 'The connection has no TLS. Set WRIT_KAFKA_TLS=true.'),
    ...diagnoseCluster(await inspectCluster(settings, prefix, acls), topics),
  ];
}
