import { groupBy } from '#async';
import { useBrokerTime } from '#bus';
import { KafkaEnvironment, kafkaSettings } from '#config';
import { aclsFor, Bundle, decodeText, InvalidInput, parseYaml, Slug, Topics, validate } from '#contracts';
import { applyProvisions, sharedProvisions, type Provisions } from '../../stack/kafka/provisions.js';
import { checkFlags, withFile } from '../input.js';

interface ProvisionOptions {
  tenant?: string;
  subscriber?: string[];
  prefix: string;
  apply?: boolean;
  partitions?: number;
  json?: boolean;
}

function tenantProvisions(topics: Topics, tenant: string, bundle: Buffer, subscribers: string[]): Provisions {
  const ids = validate(Bundle, parseYaml(decodeText(bundle))).integrations.map(({ id }) => id);
  return {
    topics: topics.tenantSpecs(tenant, ids),
    acls: [
      ...ids.flatMap((id) => aclsFor(topics, { kind: 'integration', tenant, id })),
      ...subscribers.flatMap((id) => aclsFor(topics, { kind: 'subscriber', tenant, id })),
    ],
  };
}

function describe({ topics, acls }: Provisions): string[] {
  return [
    'Topics',
    ...topics.flatMap(({ name, config }) => [
      `  ${name}`,
      ...Object.entries(config).map(([key, value]) => `    ${key}=${value}`),
    ]),
    '',
    'ACLs (all allow; * marks a prefix)',
    ...[...groupBy(acls, ({ account }) => account)].flatMap(([account, rights]) => [
      `  User:${account}`,
      ...rights.map(
        ({ operation, resource, name, pattern }) =>
          `    ${operation.padEnd(8)} ${resource} ${name}${pattern === 'prefixed' ? '*' : ''}`,
      ),
    ]),
  ];
}

export async function provision(file: string | undefined, options: ProvisionOptions): Promise<void> {
  const { tenant, prefix, subscriber = [] } = options;
  checkFlags(options, {
    tenant: Slug.optional(),
    subscriber: Slug.array().optional(),
    prefix: KafkaEnvironment.shape.WRIT_TOPIC_PREFIX,
  });
  if (subscriber.length > 0 && tenant === undefined) throw new InvalidInput('--subscriber needs --tenant.');
  if ((file === undefined) !== (tenant === undefined)) {
    throw new InvalidInput('Give a bundle and --tenant together, or neither for the shared topics.');
  }
  const topics = new Topics(prefix);
  const provisions =
    file === undefined || tenant === undefined
      ? sharedProvisions(topics)
      : await withFile(file, (bytes) => tenantProvisions(topics, tenant, bytes, subscriber));
  if (options.apply) {
    const kafka = kafkaSettings(validate(KafkaEnvironment, process.env));
    if (tenant === undefined) await useBrokerTime(kafka, prefix);
    await applyProvisions(kafka, provisions, options.partitions);
  }
  const lines = options.apply
    ? [`Kafka has the ${provisions.topics.length} topics and the ${provisions.acls.length} ACLs.`]
    : describe(provisions);
  console.log(options.json ? JSON.stringify(provisions, null, 2) : lines.join('\n'));
}
